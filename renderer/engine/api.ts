import { createORPCClient } from '@orpc/client'
import { RPCLink } from '@orpc/client/fetch'
import type { Api } from '../../main/server/contract.ts'

/** The engine that served this page. Its token travels as a cookie. */
export const api: Api = createORPCClient(new RPCLink({ url: `${location.origin}/rpc` }))
