# A microscope on Micro-Manager's demo devices. It runs as it is: at first use Fiducial makes a
# Python environment, with the demo adapters. For your own microscope, point `config` at its .cfg.
#
#   fiducial serve --lab lab.yaml
#
# Then, in the console or from another terminal:
#
#   fiducial call scope.acquire_image --lab lab.yaml
#   fiducial call scope.acquire_series --lab lab.yaml --input '{ count: 100 }'
#   fiducial run autofocus --lab lab.yaml --input '{ imager: scope, parameter: scope.z, range: [-15, 10] }'

instruments:
  # Gives scope.x, scope.y, scope.z, scope.exposure, scope.shutter, scope.Channel and more.
  scope:
    driver: micro-manager
    config: ./demo.cfg
    # adapters: C:\Program Files\Micro-Manager-2.0
    properties:
      beadSize: Camera.BeadSize

# Micro-Manager knows no limits of its stages.
limits:
  scope.x: [-5000, 5000]
  scope.y: [-5000, 5000]
  scope.z: [-100, 100] # End this before the objective meets the slide.

# Stop closes the shutter in any case. This also closes one that was opened and then forgotten, and
# keeps the light off until you set scope.autoshutter to on again.
safeState:
  scope.shutter: closed
