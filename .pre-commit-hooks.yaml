- id: mtp-validate
  name: mtp validate
  description: Check proof manifests and meeting artifacts against their contracts.
  entry: mtp validate
  language: python
  files: (^|[/._-])(proof|meeting)[._-]?(manifest|artifact)[^/]*\.json$
