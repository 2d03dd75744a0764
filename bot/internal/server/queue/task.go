package queue

import (
	"sync/atomic"
	"time"
)

// A Task is one run's view of what is owed.
type Task struct {
	Name         string
	Installation int64
	Urgent       bool
	// Entries have not been through a successful run. Kept ones are what such a run left. Both are
	// oldest first, and both may be empty.
	Entries, Kept []Entry
	// Failures counts the runs in a row that failed before this one, since the last webhook.
	Failures int

	lease lease
	// ended is closed once the run must stop.
	ended   <-chan struct{}
	doubted atomic.Bool

	// seen and handled are positions in the inbox: the last that this run has, and the last that is Kept.
	seen, handled int64
	// These are by the database's clock.
	addedAt, claimedAt, doubtAt int64
}

// Held returns an error once the run must write no more. Ask before each write: a process that was
// frozen wakes with a context that has yet to notice.
func (t *Task) Held() error {
	select {
	case <-t.ended:
		return errLeaseLost
	default:
	}
	if t.lease.left() <= 0 {
		return errLeaseLost
	}
	return nil
}

// Doubt says that a write may yet land, and undo a later one. The task then runs a few more times over the
// next minutes. The queue assumes the same of a worker that died.
func (t *Task) Doubt() { t.doubted.Store(true) }

// rechecks are the times after a doubt at which a task runs again. GitHub abandons a request after ten
// seconds; the last is for whatever a proxy held back.
var rechecks = []time.Duration{3 * time.Second, 15 * time.Second, 2 * time.Minute}

// An Outcome says how a run went.
type Outcome struct {
	// Err makes the task run again, sooner at first and then ever more rarely.
	Err error
	// NotBefore delays the run after an error, unless an entry comes.
	NotBefore time.Time
	// Park, with an error, runs the task again only on a new entry, [Queue.Resume] or [Queue.Unpark].
	Park bool
	// Keep is a payload that the next run gets. With no error, it replaces the entries that this run was given.
	Keep string
}

const (
	firstRetry   = 500 * time.Millisecond
	slowestRetry = 10 * time.Minute
)

// retryAfter returns how long to wait after a number of failures in a row.
func retryAfter(failures int) time.Duration {
	return min(firstRetry<<min(failures-1, 16), slowestRetry)
}
