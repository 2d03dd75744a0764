package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// With burstSize entries waiting, more are likely on their way: the run first waits for a pause.
const (
	burstSize    = 3
	burstPause   = 100 * time.Millisecond
	burstMaxWait = 2 * time.Second
)

// run is a job's work. If it fails, the task's lease lapses and another job takes over.
func (q *Queue) run(ctx context.Context, name string, job int64) error {
	task, err := q.claim(ctx, name, job)
	if errors.Is(err, sql.ErrNoRows) {
		return nil // done, not due, or in other hands
	}
	if err != nil {
		return fmt.Errorf("claim %s: %w", name, err)
	}

	held, release := context.WithCancelCause(ctx)
	task.ended = held.Done()
	go func() {
		q.keep(held, &task.lease)
		release(errLeaseLost)
	}()
	timed, stop := context.WithTimeout(held, q.runTimeout)
	outcome := q.handle(timed, task)
	stop()
	release(nil)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	if err := q.finish(ctx, task, outcome); err != nil {
		return fmt.Errorf("finish %s: %w", name, err)
	}
	return nil
}

func (q *Queue) claim(ctx context.Context, name string, job int64) (*Task, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	task := &Task{Name: name, lease: lease{task: name, holder: job}}
	task.lease.askedAt.Store(new(time.Now()))
	err := q.db.QueryRowContext(ctx, `UPDATE tasks SET
			doubt_at = CASE WHEN holder <> 0 THEN now_ms() ELSE doubt_at END, holder = $2, lease_until = now_ms() + $3, job = 0
		WHERE name = $1 AND due_at <= now_ms() AND lease_until < now_ms()
		RETURNING installation, urgent, added, handled, failures, added_at, doubt_at, now_ms()`, name, job, leaseTerm.Milliseconds()).
		Scan(&task.Installation, &task.Urgent, &task.seen, &task.handled, &task.Failures, &task.addedAt, &task.doubtAt, &task.claimedAt)
	return task, err
}

func (q *Queue) handle(ctx context.Context, task *Task) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			q.options.Log.ErrorContext(ctx, "a task panicked", "task", task.Name, "error", cause, "stack", string(debug.Stack()))
			outcome = Outcome{Err: fmt.Errorf("panic: %v", cause)}
		}
	}()
	q.intake.giveWay()
	if task.seen-task.handled >= burstSize && task.claimedAt-task.addedAt < burstPause.Milliseconds() {
		if err := q.awaitPause(ctx, task); err != nil {
			return Outcome{Err: err}
		}
	}
	if err := q.readInbox(ctx, task); err != nil {
		return Outcome{Err: err}
	}
	return q.options.Handle(ctx, task)
}

func (q *Queue) awaitPause(ctx context.Context, task *Task) error {
	for range burstMaxWait / burstPause {
		time.Sleep(burstPause)
		before := task.seen
		err := q.db.QueryRowContext(ctx, `SELECT added FROM tasks WHERE name = $1`, task.Name).Scan(&task.seen)
		if err != nil || task.seen == before {
			return err
		}
	}
	return nil
}

func (q *Queue) readInbox(ctx context.Context, task *Task) error {
	type row struct {
		Entry
		position int64
	}
	rows, err := store.All(ctx, q.db, func(r *row) []any { return []any{&r.position, &r.Delivery, &r.Payload} },
		`SELECT position, delivery, payload FROM inbox WHERE task = $1 ORDER BY position`, task.Name)
	for _, r := range rows {
		task.seen = max(task.seen, r.position)
		if r.position <= task.handled {
			task.Kept = append(task.Kept, r.Entry)
		} else {
			task.Entries = append(task.Entries, r.Entry)
		}
	}
	return err
}
