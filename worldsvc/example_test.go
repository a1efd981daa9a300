package worldsvc_test

import (
	"fmt"
	"time"

	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
	"github.com/hiroba/hiroba/worldsvc"
)

// A game in which walking into the goal scores a point, tested with no broker or database.
func ExampleSandbox() {
	game := func(string) worldsvc.Rules {
		return worldsvc.Rules{
			Enter: func(_ *worldsvc.World, p *worldsvc.Player, _ string) {
				_ = p.SetData("goals", p.Data("goals").Number()+1)
			},
			Commands: map[string]func(*worldsvc.World, worldsvc.Call) (any, error){
				"score": func(_ *worldsvc.World, call worldsvc.Call) (any, error) {
					return map[string]float64{"goals": call.Player.Data("goals").Number()}, nil
				},
			},
		}
	}
	pitch := schemas.World{ID: "pitch", Settings: schemas.DefaultSettings(), Entities: []schemas.Entity{
		{ID: "goal", Pos: geom.Vec3{10, 1, 0}, Traits: schemas.Traits{Trigger: &geom.Vec3{1, 2, 20}}},
	}}

	sandbox := worldsvc.NewSandbox(pitch, game)
	sandbox.Join("alice")
	sandbox.Send("alice", schemas.KindInput, `{"move":[1,0],"hold":100}`)
	sandbox.Advance(5 * time.Second)
	fmt.Println(sandbox.Command("alice", `{"op":"score"}`))
	// Output: {"goals":1,"ok":true}
}
