/** Of a page or a service's answer, as unpacked. */
export const MOST_DOWNLOAD_MB = 10

/** The whole of a search, or of fetching a page and reading it. */
export const WEB_TIMEOUT_MS = 45_000
