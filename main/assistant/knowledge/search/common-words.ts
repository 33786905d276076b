const setOf = (words: string) => new Set(words.trim().split(/\s+/))

/** They say nothing of a question's subject, and are left out of it. */
export const FILLER_WORDS = setOf(`
  a about again all also am an and another any anything are aren as at be because been being both
  but by can cannot could couldn d did didn do does doesn doing don each else ever every for from
  had has hasn have haven having he hello her here hi him his how i if in into is isn it its just
  know let ll m may me might mind much must my no nor not now of ok okay on or other our please re
  recall remember remind s said say shall she should shouldn so some something such t tell than
  thank thanks that the their them then there these they this those to told too us ve very was
  wasn we were what when where whether which while who whose why will with won would yes you your
`)

/** Any two texts may share one of these, so it takes two to relate them. */
export const EVERYDAY_WORDS = setOf(`
  above after always back bad before below best better between big call change check come day
  done down during end few find first get give go going good got help high keep large last left
  less like little long look low made make many more most need never new next note off old once one
  only out over people place put right same see set show small start still take taken taking thing
  think three through time today tomorrow try two under until up use used using want way week well
  without work write year yesterday
  acquire data image measure move read run sample value
  cm hour min minute mm ms nm second um
`)
