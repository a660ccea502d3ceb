# Written by `make generate` from contracts/. Do not edit.

