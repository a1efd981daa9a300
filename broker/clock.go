package broker

import "time"

// longAgo is so early that a zero on the clock stands for "never".
var longAgo = time.Now().Add(-100 * 365 * 24 * time.Hour)

// clock tells a monotonic time in one word, which can be stored atomically.
func clock() time.Duration { return time.Since(longAgo) }
