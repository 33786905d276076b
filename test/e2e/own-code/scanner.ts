import { defineDriver, z } from 'fiducial'

const PITCH = 20

/** A beam that is steered to its field, with no stage. It sees a dot every 20 um. */
export default defineDriver({
  options: z.strictObject({}),

  async connect() {
    const fromDot = (place: number) => place - PITCH * Math.round(place / PITCH)

    return {
      description: 'A scanner over a grid of dots.',
      simulated: true,
      parameters: {},
      imager: {
        unit: 'um',
        defaultField: { width: 40, height: 40, step: 0.5 },
        async acquire({ x, y, step, ...size }) {
          const [width, height] = [Math.round(size.width / step), Math.round(size.height / step)]
          const origin = { x: x - (step * (width - 1)) / 2, y: y - (step * (height - 1)) / 2 }
          const pixels = Uint16Array.from({ length: width * height }, (_, at) => {
            const across = fromDot(origin.x + step * (at % width))
            const down = fromDot(origin.y + step * Math.floor(at / width))
            return 100 + 900 * Math.exp(-(across ** 2 + down ** 2) / 4)
          })
          const geometry = {
            unit: 'um',
            origin,
            perColumn: { x: step, y: 0 },
            perRow: { x: 0, y: step },
          }
          return {
            width,
            height,
            geometry,
            dtype: 'uint16',
            channels: [{ name: 'signal', pixels }],
          }
        },
      },
    }
  },
})
