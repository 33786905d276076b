/** All that the calling side takes from the protocol's library. */
export {
  AgentCard,
  CancelTaskRequest,
  GetTaskRequest,
  Message,
  type Part,
  SendMessageRequest,
  type StreamResponse,
  type Task,
  TaskState,
} from '@a2a-js/sdk'
export {
  type Client,
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client'
export { A2A_ERROR_CODE, A2AError } from '@a2a-js/sdk/errors'
