/** The one reason for the end of live view that its operator needn't be told. */
export const ENDED_BY_OPERATOR = 'The operator ended it.'

export function liveToolOf(imager: string): string {
  return `${imager}.live_view`
}

/** Whether a call is a spell of live view, and not of a server's own tool by that name. */
export function isLiveView({ tool, summary }: { tool: string; summary: string }): boolean {
  return tool.endsWith(liveToolOf('')) && summary.startsWith('Live view')
}
