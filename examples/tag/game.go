package main

import (
	"log/slog"
	"slices"
	"time"

	"github.com/hiroba/hiroba/schemas"
	"github.com/hiroba/hiroba/schemas/geom"
	"github.com/hiroba/hiroba/worldsvc"
)

const (
	board      = "board"
	tagReach   = 4   // metres
	chestHigh  = 1.2 // metres
	chaseBoost = 1.25
	breakTime  = 3 * time.Second
)

// round lives in the board's props, so players see it and a restart doesn't end it.
type round struct {
	Number int    `json:"number"`
	It     string `json:"it"` // empty between rounds
	// Until is when the round or the break ends, by the world's clock.
	Until float64 `json:"until"`
}

// game is the rules of one arena. Each copy of the arena gets its own.
type game struct{ round round }

func newGame(string) worldsvc.Rules {
	g := &game{}
	return worldsvc.Rules{
		Start: g.start,
		Tick:  g.tick,
		Leave: g.leave,
		Commands: map[string]func(*worldsvc.World, worldsvc.Call) (any, error){
			"tag": g.tag,
		},
	}
}

func (g *game) start(w *worldsvc.World) {
	sign, _ := w.Entity(board)
	report(sign.Props["round"].Decode(&g.round))
}

func (g *game) tick(w *worldsvc.World) {
	switch {
	case w.Now() < g.round.Until:
	case g.round.It != "":
		g.endRound(w)
	case len(w.Players()) >= 2:
		g.beginRound(w)
	}
}

func (g *game) beginRound(w *worldsvc.World) {
	sign, _ := w.Entity(board)
	g.round.Number++
	g.round.Until = w.Now() + 1000*sign.Props["round_seconds"].Number()
	players := w.Players()
	g.makeIt(w, players[w.Random().IntN(len(players))])
	w.Emit("round", g.round)
}

// endRound gives a win to everyone but whoever is it.
func (g *game) endRound(w *worldsvc.World) {
	for _, p := range w.Players() {
		if p.ID() != g.round.It {
			score(p, "wins")
		}
	}
	w.Emit("round_over", g.round)
	g.round.Until = w.Now() + float64(breakTime.Milliseconds())
	g.makeIt(w, nil)
}

// leave hands the role on, so that leaving is no way to end a round.
func (g *game) leave(w *worldsvc.World, leaver *worldsvc.Player) {
	if leaver.ID() != g.round.It {
		return
	}
	others := slices.DeleteFunc(w.Players(), func(p *worldsvc.Player) bool { return p == leaver })
	if len(others) >= 2 {
		g.makeIt(w, others[0])
		return
	}
	g.round.Until = w.Now()
	g.makeIt(w, nil)
}

// tag is the command {"op":"tag","direction":[x,y,z],"time":t}, where t is the world time at
// which the client was drawing the other players.
func (g *game) tag(w *worldsvc.World, call worldsvc.Call) (any, error) {
	var shot struct {
		Direction geom.Vec3 `json:"direction"`
		Time      float64   `json:"time"`
	}
	if err := call.Body.Decode(&shot); err != nil {
		return nil, err
	}
	it := call.Player
	if it == nil || it.ID() != g.round.It {
		return nil, schemas.Refuse("not_it", "Only whoever is it may tag.")
	}
	// The ray starts where the server has the shooter, so a client chooses its aim and no more.
	hits := w.Query(schemas.Query{
		Pos: it.Pos().Add(geom.Vec3{0, chestHigh, 0}), Direction: &shot.Direction, Radius: tagReach, Time: shot.Time, Ignore: it.Avatar(),
	})
	for _, hit := range hits {
		if id, isAvatar := schemas.AvatarPlayer(hit.Entity); isAvatar {
			score(it, "tags")
			g.makeIt(w, w.Player(id))
			w.Emit("tagged", map[string]string{"by": it.ID(), "player": id})
			return map[string]string{"tagged": id}, nil
		}
	}
	return nil, schemas.Refuse("missed", "Nobody was there.")
}

// makeIt passes the role to a player, or to nobody, and shows the round on the board.
func (g *game) makeIt(w *worldsvc.World, next *worldsvc.Player) {
	if previous := w.Player(g.round.It); previous != nil {
		previous.SetSpeed(w.Settings().Speed)
	}
	g.round.It = ""
	if next != nil {
		g.round.It = next.ID()
		next.SetSpeed(chaseBoost * w.Settings().Speed)
	}
	report(w.Set(board, "round", g.round))
}

func score(p *worldsvc.Player, what string) { report(p.SetData(what, p.Data(what).Number()+1)) }

func report(err error) {
	if err != nil {
		slog.Warn("tag", "error", err)
	}
}
