package bus

import "slices"

// Watchers keeps the callbacks of Watch for an implementation of Bus, under that one's lock.
type Watchers struct {
	byPlayer map[string][]*Watcher
}

// Watcher is one call to Watch.
type Watcher struct {
	player  string
	changed func(Presence)
	told    *Presence
}

// Add registers a callback. It hears nothing before the next Tell.
func (w *Watchers) Add(player string, changed func(Presence)) *Watcher {
	if w.byPlayer == nil {
		w.byPlayer = map[string][]*Watcher{}
	}
	watcher := &Watcher{player: player, changed: changed}
	w.byPlayer[player] = append(w.byPlayer[player], watcher)
	return watcher
}

// Remove forgets a callback.
func (w *Watchers) Remove(watcher *Watcher) {
	rest := slices.DeleteFunc(w.byPlayer[watcher.player], func(other *Watcher) bool { return other == watcher })
	if len(rest) == 0 {
		delete(w.byPlayer, watcher.player)
	} else {
		w.byPlayer[watcher.player] = rest
	}
}

// Tell calls those of a player's callbacks to which presence is news.
func (w *Watchers) Tell(player string, presence Presence) {
	for _, watcher := range w.byPlayer[player] {
		if watcher.told == nil || *watcher.told != presence {
			watcher.told = &presence
			watcher.changed(presence)
		}
	}
}

// TellAll calls Tell for every watched player.
func (w *Watchers) TellAll(presenceOf func(player string) Presence) {
	for player := range w.byPlayer {
		w.Tell(player, presenceOf(player))
	}
}
