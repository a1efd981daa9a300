package broker

import (
	"testing"
	"time"

	"golang.org/x/time/rate"
	"pgregory.net/rapid"
)

func TestABucketAllowsWhatTheLibrarysDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Tokens and times are exact in binary, since the library counts in floats.
		perSecond := rapid.SampledFrom([]int{1, 8, 64, 512}).Draw(t, "rate")
		var ours bucket
		theirs := rate.NewLimiter(rate.Limit(perSecond), burstSeconds*perSecond)
		var now time.Duration
		for range 100 {
			now += time.Duration(rapid.IntRange(0, 600).Draw(t, "wait")) * time.Second / 512
			n := rapid.IntRange(0, 3*perSecond).Draw(t, "tokens")
			if got, want := ours.take(n, perSecond, now), theirs.AllowN(time.Unix(1, 0).Add(now), n); got != want {
				t.Fatalf("taking %d at %v: got %v, want %v", n, now, got, want)
			}
		}
	})
}
