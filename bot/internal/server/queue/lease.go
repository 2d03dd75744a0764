package queue

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

const (
	// leaseTerm is how long a dead worker keeps a task from the others.
	leaseTerm = 6 * time.Second
	// A worker gives up leaseMargin before the others may take over.
	leaseMargin   = time.Second
	renewInterval = time.Second
)

// errLeaseLost means that another worker may be running the task.
var errLeaseLost = errors.New("the worker lost its lease on the task")

// A lease is a worker's own view of its hold on a task.
type lease struct {
	task   string
	holder int64
	// askedAt is when the last successful claim or renewal was sent. The database's term began later.
	askedAt atomic.Pointer[time.Time]
}

func (l *lease) left() time.Duration { return leaseTerm - leaseMargin - time.Since(*l.askedAt.Load()) }

// keep renews the lease until ctx ends or the lease is lost.
func (q *Queue) keep(ctx context.Context, l *lease) {
	for l.left() > 0 {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(renewInterval, l.left())):
		}
		if taken := q.renew(ctx, l); taken {
			return
		}
	}
}

// renew reports whether the task is known to have another holder. After an error the lease just runs on.
func (q *Queue) renew(ctx context.Context, l *lease) (taken bool) {
	ctx, cancel := context.WithTimeout(ctx, l.left())
	defer cancel()
	askedAt := time.Now()
	result, err := q.db.ExecContext(ctx, `UPDATE tasks SET lease_until = now_ms() + $3 WHERE name = $1 AND holder = $2`,
		l.task, l.holder, leaseTerm.Milliseconds())
	if err != nil {
		return false
	}
	if rows, err := result.RowsAffected(); err != nil || rows == 0 {
		return true
	}
	l.askedAt.Store(&askedAt)
	return false
}
