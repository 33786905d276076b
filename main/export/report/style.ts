/** The console's colours. Paper is always light. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --ground: #fff; --wash: #f1f2f5; --line: #dde0e6; --text: #181c23; --muted: #5b6472;
  --plot: #1c5fd6; --good: #17753f; --attention: #8f5600; --bad: #bf2a2a; --simulated: #6b3fc4;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --ground: #13161b; --wash: #1b1f26; --line: #2c323d; --text: #e4e7ec; --muted: #949dab;
    --plot: #79abff; --good: #5fc98b; --attention: #f0b64d; --bad: #ff8a84; --simulated: #bba2f7;
  }
}
* { box-sizing: border-box; margin: 0; }
html {
  background: var(--ground); color: var(--text);
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
main { max-width: 960px; margin: auto; padding: 40px 24px; }
h1 { margin: 2px 0 16px; font-size: 24px; line-height: 1.25; }
h2 { margin: 32px 0 12px; padding-top: 12px; border-top: 1px solid var(--line); font-size: 17px; }
h3 { margin-top: 12px; font-size: inherit; }
b, h1, h2, h3, th { font-weight: 600; }
.muted, dt, small, figcaption, th { color: var(--muted); }
.text, dd, blockquote { white-space: pre-wrap; }
small { display: block; font-size: 12.5px; }
blockquote { margin: 4px 0 12px; padding: 10px 14px; border-radius: 6px; background: var(--wash); }
dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: 3px 24px; }
dt { min-width: 90px; }

.banner { margin-bottom: 12px; padding: 8px 14px; border: 1.5px solid; border-radius: 6px; }
.good { color: var(--good); }
.attention { color: var(--attention); }
.bad { color: var(--bad); }
.simulated { color: var(--simulated); }

.figures { display: grid; grid-template-columns: 1fr 1fr; gap: 20px; margin-top: 12px; }
.pictures { grid-template-columns: 1fr 1fr 1fr; }
figcaption { font-size: 12.5px; }
figcaption b { color: var(--text); }
img, svg { display: block; width: 100%; margin-bottom: 4px; border-radius: 4px; }
svg text { fill: var(--muted); font-size: 11.5px; text-anchor: middle; }
svg .start { text-anchor: start; }
svg .end { text-anchor: end; }
.grid path { stroke: var(--line); }
.curve.fit { stroke: var(--attention); }
.curve { fill: none; stroke: var(--plot); stroke-width: 1.5; stroke-linejoin: round; }
.dot { fill: var(--plot); }
.dye-0000FF { --plot: #4a7bf0; }
.dye-00FFFF { --plot: #159cb5; }
.dye-00FF00 { --plot: #2aa24c; }
.dye-FFFF00 { --plot: #b8920a; }
.dye-FF0000 { --plot: #e04a42; }
.dye-FF00FF { --plot: #c850c0; }
.dye-FFFFFF { --plot: var(--muted); }
.dash-1 { --line-style: dashed; stroke-dasharray: 6 3; }
.dash-2 { --line-style: dotted; stroke-dasharray: 1.5 2.5; }
.key { display: inline-flex; align-items: center; gap: 4px; }
.key::before { content: ""; width: 20px; border-top: 2px var(--line-style, solid) var(--plot); }
.cells { image-rendering: pixelated; }
.cell { shape-rendering: crispEdges; }
.spot { stroke: var(--muted); stroke-width: 0.5; }
.hit { fill: none; stroke: var(--bad); stroke-width: 2; }

.log { width: 100%; margin-top: 8px; border-collapse: collapse; }
.log th, .log td {
  padding: 5px 16px 5px 0; border-bottom: 1px solid var(--line);
  text-align: left; vertical-align: top;
}
.log th, .log td:not(.text) { width: 0; white-space: nowrap; font-variant-numeric: tabular-nums; }
.log th:last-child { width: 100%; }

@media screen and (max-width: 640px) { .figures { grid-template-columns: 1fr; } }
@page { margin: 16mm; }
@media print {
  html { font-size: 10pt; }
  main { max-width: none; padding: 0; }
  figure, tr, .banner { break-inside: avoid; }
  h2, h3, h2 + p { break-after: avoid; }
}
`
