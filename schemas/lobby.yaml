# The world that `hiroba serve` hosts when it is given no other. `hiroba export lobby` prints a copy to start from.
# An avenue 16 m wide runs through the spawn area along X, with nothing solid in it.
id: lobby
title: The lobby
max_players: 1000
entities:
  # Things to pick up. The flag is the ball's child, so it goes where the ball goes.
  - {id: ball, pos: [1, 0.3, 7], grab: true, radius: 0.3, props: {shape: sphere, color: "#e4572e"}}
  - {id: flag, parent: ball, pos: [0, 0.55, 0], scale: [0.2, 0.2, 0.2], props: {shape: box, color: "#ffffff"}}
  - {id: crate, pos: [-2, 0.3, 7], grab: true, radius: 0.3, props: {shape: box, color: "#c8964f"}}

  # A terrace, reached by a ramp or by steps. A ramp is a box that is rotated.
  - {id: terrace, pos: [0, 1, 19.9], box: [8, 2, 6], props: {color: "#d9cbb3"}}
  - {id: ramp, pos: [-2, 0.9, 13.05], rot: [-0.1219, 0, 0, 0.9925], box: [3, 0.2, 8], props: {color: "#b9a78a"}}
  - {id: step-1, pos: [2, 0.165, 14.15], box: [3, 0.33, 0.6], props: &stone {color: "#b9a78a"}}
  - {id: step-2, pos: [2, 0.335, 14.75], box: [3, 0.67, 0.6], props: *stone}
  - {id: step-3, pos: [2, 0.5, 15.35], box: [3, 1, 0.6], props: *stone}
  - {id: step-4, pos: [2, 0.665, 15.95], box: [3, 1.33, 0.6], props: *stone}
  - {id: step-5, pos: [2, 0.835, 16.6], box: [3, 1.67, 0.7], props: *stone}
  - {id: wall, pos: [0, 2, 23.2], box: [8, 4, 0.6], props: {color: "#c7b79c"}}
  - {id: low-wall, pos: [-14, 0.4, -12], box: [8, 0.8, 0.6], props: {color: "#c7b79c"}}
  - {id: lantern, parent: terrace, pos: [3, 1, 2], anim: {clip: glow}, props: {shape: lantern, color: "#ffd166"}}

  # Platforms are functions of the world's clock.
  - id: ferry
    box: [4, 0.2, 4]
    path: {points: [[8, 0.1, 11], [24, 0.1, 11]], seconds: 8, wait: 2, ease: smooth}
    props: {color: "#2e86ab"}
  - id: lift
    box: [3, 0.2, 3]
    path: {points: [[-5.6, 0.1, 20], [-5.6, 1.9, 20]], seconds: 2, wait: 2, ease: smooth}
    props: {color: "#2e86ab"}
  - {id: disc, pos: [-12, 0.1, 13], box: [6, 0.2, 6], spin: 0.5, props: {color: "#a23b72"}}

  # A seat on a platform is a ride.
  - {id: disc-seat, parent: disc, pos: [2, 0.1, 0], seat: true, props: {shape: bench, color: "#f1a208"}}
  - {id: bench, pos: [7, 0, -9], seat: true, props: {shape: bench, color: "#8c5e3c"}}

  # A trigger is not solid. It tells the game's rules and its bots who comes and goes.
  - {id: garden, pos: [0, 1, -14], trigger: [8, 2, 8], props: {color: "#7bc47f"}}
  - {id: sign, pos: [5, 0, 9], props: {shape: sign, label: Welcome to Hiroba}}
