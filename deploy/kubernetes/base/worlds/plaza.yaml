# An example. An overlay replaces it with your own files.
id: plaza
bounds: {min: [-50, 0, -50], max: [50, 30, 50]}
spawn: {min: [-3, 0, -3], max: [3, 0, 3]}
entities:
  - {id: ball, pos: [0, 0.5, 6], grab: true, props: {shape: sphere, color: "#e4572e"}}
  - {id: disc, pos: [0, 0.1, -12], box: [6, 0.2, 6], spin: 0.5}
  - id: ferry
    box: [4, 0.2, 4]
    path: {points: [[-10, 0.1, 12], [10, 0.1, 12]], seconds: 10, mode: pingpong}
