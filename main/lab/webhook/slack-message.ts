/** The body of a request to an incoming webhook. */
import { oneLine, shortened } from '../../../common/text/shorten.ts'

const MAX_LINE_CHARACTERS = 500
const ZERO_WIDTH_SPACE = '\u200b'

/** A line for each item. Nothing in one can mention anybody, disguise a link or pose as another. */
export function slackMessage(lab: string, items: readonly string[]) {
  return {
    text: items.map((item) => asPlainLine(`${lab}: ${item}`)).join('\n'),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  }
}

/**
 * Slack's mentions and links are written in angle brackets, and it has exactly three escapes. Other
 * services that take its format also act on a bare `@channel` and on Markdown's `[text](address)`.
 */
function asPlainLine(text: string): string {
  return shortened(oneLine(text), MAX_LINE_CHARACTERS)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@|\](?=\()/g, `$&${ZERO_WIDTH_SPACE}`)
}
