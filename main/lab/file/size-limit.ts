export const MAX_LAB_FILE_BYTES = 2 ** 20
