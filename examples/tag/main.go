// Tag is a complete game on Hiroba: the whole server, with its flags, plus the rules in game.go.
//
//	go run . serve --world arena.yaml
package main

import "github.com/hiroba/hiroba"

func main() { hiroba.Main(newGame) }
