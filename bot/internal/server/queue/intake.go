package queue

import (
	"slices"
	"sync"
	"time"
)

// intake gathers the entries that arrive during one commit into the next, so that they share its wait for the disk.
type intake struct {
	mu      sync.Mutex
	waiting []*batch
	writing bool
	// crowdedAt is when crowdSize callers last shared a commit.
	crowdedAt time.Time
	// turn is held by the one worker that is next to go on during a crowd.
	turn sync.Mutex
}

const (
	// fullBatch keeps a commit short under any load, and fullLine the batches that wait for one few.
	fullBatch = 128
	fullLine  = 64

	crowdSize  = 4
	crowdLasts = time.Second
	crowdPace  = 25 * time.Millisecond
)

// giveWay lets only one run begin per crowdPace while webhooks are queueing up. A refused webhook waits for a
// sweep, whereas a delayed run only gathers more entries.
func (in *intake) giveWay() {
	in.turn.Lock()
	defer in.turn.Unlock()
	in.mu.Lock()
	crowded := time.Since(in.crowdedAt) < crowdLasts
	in.mu.Unlock()
	if crowded {
		time.Sleep(crowdPace)
	}
}

type batch struct {
	entries map[string][]Entry
	callers int
	done    chan struct{}
	err     error
}

// take returns the oldest batch, or nil, which ends the writing.
func (in *intake) take() *batch {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.writing = len(in.waiting) > 0; !in.writing {
		return nil
	}
	taken := in.waiting[0]
	in.waiting = slices.Delete(in.waiting, 0, 1)
	return taken
}
