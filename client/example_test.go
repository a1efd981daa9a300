package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/hiroba/hiroba/client"
	"github.com/hiroba/hiroba/schemas"
)

// A game loop: steer, then draw.
func Example() {
	ctx := context.Background()
	c, err := client.Connect(ctx, client.Options{URL: "ws://127.0.0.1:8080/mqtt", Player: "alice"})
	if err != nil {
		log.Print(err)
		return
	}
	defer c.Close()
	world, err := c.Join(ctx, "lobby", client.JoinOptions{On: client.Handlers{
		Appear: func(_ *client.World, e client.Entity) { fmt.Println(e.ID, "is in view") },
		Chat:   func(_ *client.World, line schemas.Chat) { fmt.Println(line.From, "says", line.Text) },
	}})
	if err != nil {
		log.Print(err)
		return
	}
	for frame := new(client.Frame); world.Err() == nil; time.Sleep(time.Second / 60) {
		world.Steer(client.Controls{Move: [2]float64{1, 0}})
		world.Draw(frame)
		for _, e := range frame.Entities {
			fmt.Println(e.ID, e.Pose.Pos)
		}
	}
}

func ExampleWorld_Grab() {
	var world *client.World // From Join.
	_, err := world.Grab(context.Background(), "ball")
	if refusal, ok := errors.AsType[*schemas.Refusal](err); ok && refusal.Code == schemas.CodeHeld {
		fmt.Println("Somebody was quicker:", refusal.Message)
	}
}
