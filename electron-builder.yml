appId: org.fiducial.desktop
icon: resources/icon.png
artifactName: ${name}-${version}-${os}-${arch}.${ext}
publish: null

directories:
  buildResources: installers
  output: release

extraMetadata:
  # Only the `fiducial` command needs the `electron` package, which electron-builder refuses as a
  # dependency. It finds the others in node_modules, and doesn't need this list.
  dependencies: null
  author: { name: Fiducial }
  desktopName: fiducial-desktop.desktop
  # A deb must name one.
  homepage: file:///opt/Fiducial/resources/app.asar.unpacked/README.md

files:
  - "{dist,docs,out,resources,skills}/**"
  - "{CHANGELOG.md,LICENSE,README.md}"
  - "!**/{.sources,tsconfig.json,*.map,*.d.mts,*.d.cts}"
  - "!**/{__pycache__,.mypy_cache}{,/**}"
  - "!node_modules/{electron,@electron,@electron-internal,@types}{,/**}"
  - "!node_modules/better-sqlite3/{build,deps,src}{,/**}"

# The archive holds the shell alone. The engine is plain Node and runs from real files, with its
# workers, native modules, WebAssembly, examples and console: see electron/package-folder.ts.
asarUnpack:
  - "{dist,docs,node_modules,resources,skills}/**"
  - out/renderer/**
  - "{CHANGELOG.md,LICENSE,README.md,package.json}"

# better-sqlite3, sharp and serialport come built for Node-API, which Electron shares with Node.
npmRebuild: false
allowMissingDependencies: false

linux:
  target: [AppImage, deb]
  category: Science
  maintainer: Fiducial
  # `fiducial` is the name of the command line.
  executableName: fiducial-desktop
  syncDesktopName: true

appImage:
  # The default is --no-sandbox.
  executableArgs: []

win:
  target: nsis

nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true

mac:
  target: dmg
  category: public.app-category.productivity
  # Signed ad hoc, without which Apple silicon runs nothing. The hardened runtime needs a real identity.
  identity: "-"
  hardenedRuntime: false
  extendInfo:
    NSCameraUsageDescription: Fiducial takes images with the cameras that your lab file names.
    NSLocalNetworkUsageDescription: Fiducial talks to the instruments that your lab file names.
