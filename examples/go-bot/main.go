// A bot that says hello and walks a square: go run ./examples/go-bot [URL]
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hiroba/hiroba/client"
	"github.com/hiroba/hiroba/schemas"
)

func main() {
	ctx, url := context.Background(), append(os.Args, "mqtt://127.0.0.1:1883")[1]
	bot, err := client.Connect(ctx, client.Options{URL: url, Player: "gopher", Token: os.Getenv("HIROBA_TOKEN")})
	check(err)
	defer bot.Close()
	world, err := bot.Join(ctx, "lobby", client.JoinOptions{})
	check(err)
	check(world.Say(ctx, schemas.Say{Text: "Hello from Go"}))
	for _, move := range [][2]float64{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
		world.Steer(client.Controls{Move: move, For: time.Second})
		time.Sleep(500 * time.Millisecond)
		fmt.Printf("at %.1f\n", world.Avatar().Pose.Pos)
	}
	check(world.Leave(ctx))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
