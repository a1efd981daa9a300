package cli

// benchCommands are the benchmarks, each of which brings its own flags and Run method.
type benchCommands struct{}
