package feed

import (
	"cmp"
	"math"
	"slices"
)

// This file is the slow path of the delta feed, for a frame that doesn't fit the byte budget. The
// nearest items get their news. The rest become debts, which are paid in order, so none starves.

// debts are the items in view that a viewer doesn't know, or knows as they were.
type debts struct {
	owed  bitset
	count int
	// queue may also have debts that were forgiven.
	queue []debt
}

type debt struct {
	item *Item
	// since is the first frame whose news the viewer missed.
	since int64
}

func (d *debts) none() bool           { return d.count == 0 }
func (d *debts) owes(item *Item) bool { return d.count > 0 && d.owed.has(int(item.handle)) }

func (d *debts) incur(item *Item) {
	d.owed.add(int(item.handle))
	d.count++
	d.queue = append(d.queue, debt{item, item.feed.frame})
}

func (d *debts) forgive(item *Item) {
	if d.count > 0 && d.owed.remove(int(item.handle)) {
		if d.count--; d.count == 0 {
			d.queue = nil
		}
	}
}

func (d *debts) forgiveAll() { *d = debts{} }

// rationChanges writes the changes that the viewer can use: all of them if that leaves a little
// room for debts, and otherwise the nearest, up to half of the budget.
func (fr *frame) rationChanges() {
	start, room := len(fr.w.Bytes), fr.room()
	fr.items = fr.items[:0]
	for _, c := range fr.cells {
		for _, item := range c.changed {
			if fr.known.has(int(item.handle)) && !fr.debts.owes(item) {
				fr.items = append(fr.items, item)
			}
		}
	}
	fr.writeInOrder(fr.items)
	if fr.room() >= room/8 {
		return
	}

	fr.w.Bytes = fr.w.Bytes[:start]
	fr.sortNearestFirst(fr.items, fr.scratch)
	afforded := 0
	for fr.probe.Reset(); afforded < len(fr.items); afforded++ {
		fr.feed.writeChanges(&fr.probe, fr.items[afforded:afforded+1], fr.scratch)
		if len(fr.probe.Bytes) > room/2 {
			break
		}
	}
	for _, item := range fr.items[afforded:] {
		fr.debts.incur(item)
	}
	fr.writeInOrder(fr.items[:afforded])
}

func (fr *frame) writeInOrder(items []*Item) {
	slices.SortFunc(items, byHandle)
	fr.feed.writeChanges(fr.w, items, fr.scratch)
}

// poseAllowance is about the most that the Pose record of a moving item takes.
const poseAllowance = 32

// introduce enters as many newcomers as fit, nearest first, and pays what debts it can.
func (fr *frame) introduce(newcomers []*Item) {
	limit := fr.limit
	if !fr.debts.none() {
		limit -= fr.room() / 2
	}
	size := 0
	for _, item := range newcomers {
		size += max(len(item.entry), item.introLength+poseAllowance)
	}
	if len(fr.w.Bytes)+size > limit {
		fr.sortNearestFirst(newcomers, fr.scratch)
	}
	for _, item := range newcomers {
		switch {
		case fr.known.has(int(item.handle)): // It came before one of its children.
		case len(fr.w.Bytes)+len(item.entry)+poseAllowance <= limit, item == fr.options.Avatar:
			fr.enter(item)
		default:
			fr.debts.incur(item)
		}
	}
	fr.payDebts()
}

// payDebts pays at least one, so that an item larger than the budget gets through too.
func (fr *frame) payDebts() {
	for paid := false; !fr.debts.none(); {
		next := fr.debts.queue[0]
		item := next.item
		owed := item.cell != nil && fr.debts.owes(item)
		if owed && paid && len(item.entry)+poseAllowance > fr.room() {
			return
		}
		fr.debts.queue = fr.debts.queue[1:]
		switch {
		case !owed:
			continue
		case fr.known.has(int(item.handle)) && item.factsFrame < next.since:
			item.writePose(fr.w)
			fr.debts.forgive(item)
		default:
			fr.enter(item)
		}
		paid = true
	}
}

type rankedItem struct {
	item *Item
	rank uint8
}

// sortNearestFirst sorts by distance to within a tenth, which takes linear time. The viewer's own
// avatar comes first, and a family is as near as the edge of its bounds.
func (v *Viewer) sortNearestFirst(items []*Item, s *scratch) {
	const ranksPerDoubling = 10
	var starts [math.MaxUint8 + 2]int
	s.ranked = s.ranked[:0]
	for _, item := range items {
		rank := uint8(0)
		if item != v.options.Avatar {
			centre, radius := item.root().sphere()
			distance := min(max(centre.Distance(v.sight.eye)-radius, 0), farthest)
			rank = 1 + uint8(ranksPerDoubling*math.Log2(1+distance))
		}
		s.ranked = append(s.ranked, rankedItem{item, rank})
		starts[int(rank)+1]++
	}
	for rank := 1; rank < len(starts); rank++ {
		starts[rank] += starts[rank-1]
	}
	for _, ranked := range s.ranked {
		items[starts[ranked.rank]] = ranked.item
		starts[ranked.rank]++
	}
}

func byHandle(a, b *Item) int { return cmp.Compare(a.handle, b.handle) }
