/** The package's public API. A name that is here is here for good. */

export { z } from 'zod'
export { ContactLost, InputError } from '../common/errors.ts'
export type { Field, Frame, Geometry, Line, Point } from '../common/frames/frame.ts'
export { pixelToStage, shapeOfField, shapeOfLine } from '../common/frames/geometry.ts'
export type { Json } from '../common/json.ts'
// For a driver
export {
  type ChoiceParameter,
  type Count,
  type Detector,
  type Driver,
  type DriverContext,
  defineDriver,
  type Imager,
  type Instrument,
  type InstrumentTool,
  type NumberParameter,
  type Operation,
  type Parameter,
  type Range,
  type Reading,
  type Spectrum,
  type TextParameter,
  type ToolOperation,
  type Value,
} from '../instruments/contract.ts'
export { keepConnected } from '../instruments/keep-connected.ts'
// For a workflow or a tool
export {
  type AssistedContext as RunContext,
  type AssistedWorkflow as Workflow,
  defineAssisted as defineWorkflow,
} from './assistant/assisted-workflow.ts'
// For a source of documents
export type { Passage } from './assistant/knowledge/documents/passages.ts'
export { defineRetriever, type Retriever } from './assistant/knowledge/documents/retriever.ts'
// For a shell around the engine, such as the desktop app
export type { Keychain } from './assistant/models/keychain.ts'
// For a script
export type { RunOptions } from './cli/script/follower.ts'
export type { Hooks, StepEvent } from './cli/script/hooks.ts'
export { type Lab, openLab } from './cli/script/lab.ts'
export { defineLabTool as defineTool, type LabTool as Tool } from './executor/tools/own-tool.ts'
export type { Export } from './export/export-run.ts'
// For a recorder of traces
export { defineRecorder, type Recorder, type Span } from './export/traces/recorder.ts'
export type { Api } from './server/contract.ts'
export { type Host, hostEngine } from './server/host.ts'
export { findEngine } from './server/reach.ts'
export type { Answer, Call, FrameRecord, Measurement, Question, Run } from './store/records.ts'
export type { UpgradeProgress } from './store/upgrade.ts'
export { callsLike, images, reads, sets } from './tasks/grant-terms.ts'
export { done, next } from './tasks/workflow.ts'
