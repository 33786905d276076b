/** The simulator's keys for the cameras that the workflows' benchmarks go through. */
export const FLAWED_CAMERAS = {
  dust: { dust: true },
  'field stop': { fieldStop: true },
  'fixed patterns': { pixelPattern: true, linePattern: true },
  'Bayer, vignetting': { bayer: true, vignetting: true },
  'lag of 1': { lag: 1 },
}
