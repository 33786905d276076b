/** How an export holds its pixels: in stacks, or with each frame a file of its own. */
export const EXPORT_FORMATS = ['ome-tiff', 'ome-zarr', 'frames'] as const

export type ExportFormat = (typeof EXPORT_FORMATS)[number]
export type StackFormat = Exclude<ExportFormat, 'frames'>

export type Destination = { readonly folder: string; readonly format?: ExportFormat | undefined }
