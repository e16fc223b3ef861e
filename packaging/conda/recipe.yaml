# For rattler-build. The package has upstream's name and version, so that it meets a dependency on papi.
package:
  name: papi
  version: 7.2.0

source:
  path: ../..

build:
  number: 0
  string: rs_h${{ hash }}_0
  skip: not linux
  script: make install PREFIX="$PREFIX" PROFILE=${{ env.get("PAPIX_PROFILE", default="release") }}

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - ${{ compiler('rust') }}
    - make
    # The build calls ld, ar, objcopy and readelf by those names.
    - binutils
  run_exports:
    - ${{ pin_subpackage('papi', upper_bound='x.x') }}

tests:
  - script:
      - papi_version
      - papi_command_line perf::TASK-CLOCK
  - package_contents:
      include: [papi.h, sde_lib.h]
      files: [lib/libpapi.so.7.2, lib/libsde.so.1]

about:
  summary: papi-rs, a drop-in replacement for the PAPI performance counter library
  license: BSD-3-Clause
  license_file: LICENSE
