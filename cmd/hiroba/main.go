// Command hiroba serves shared 3D worlds over MQTT, with no rules beyond the built-in ones.
package main

import "github.com/hiroba/hiroba"

func main() { hiroba.Main(nil) }
