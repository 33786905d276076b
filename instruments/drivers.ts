import type { Driver } from './contract.ts'

export type DriverCatalogue = Readonly<Record<string, () => Promise<Driver>>>

/** Drivers by their name in the lab file. Each is loaded only if the lab uses it. */
export const drivers: DriverCatalogue = {
  'camera-on-stage': async () => (await import('./cameras/camera-on-stage.ts')).cameraOnStage,
  'command-camera': async () => (await import('./cameras/command/command-camera.ts')).commandCamera,
  'folder-camera': async () => (await import('./cameras/folder/folder-camera.ts')).folderCamera,
  epics: async () => (await import('./epics/epics.ts')).epics,
  grbl: async () => (await import('./serial/grbl/grbl.ts')).grbl,
  modbus: async () => (await import('./serial/modbus/modbus.ts')).modbus,
  mcp: async () => (await import('./mcp/mapped/mapped-instrument.ts')).mcp,
  'micro-manager': async () => (await import('./bridge/micro-manager.ts')).microManager,
  ophyd: async () => (await import('./bridge/ophyd.ts')).ophyd,
  pymeasure: async () => (await import('./bridge/bench.ts')).pymeasure,
  qcodes: async () => (await import('./bridge/bench.ts')).qcodes,
  serial: async () => (await import('./serial/serial.ts')).serial,
  http: async () => (await import('./http/http.ts')).http,
  'simulated-microscope': async () => (await import('./simulated/microscope.ts')).microscope,
  'simulated-spectrometer': async () =>
    (await import('./simulated/spectrometer/spectrometer.ts')).spectrometer,
}

/** The drivers behind the lab file's `mcpServers` and `remoteAgents`. No `driver` key names them. */
export const sectionDrivers = {
  mcpServers: async () => (await import('./mcp/server/server-instrument.ts')).mcpServer,
  remoteAgents: async () => (await import('./a2a/remote-agent.ts')).remoteAgent,
}
