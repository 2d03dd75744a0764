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
		release(ErrLeaseLost)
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

// finish gives the lease back and says when the task is next due.
func (q *Queue) finish(ctx context.Context, task *Task, outcome Outcome) error {
	var again []sleeper
	err := q.db.Transact(ctx, func(tx *sql.Tx) error {
		// This locks the row, so no entry can come between the look at added and the commit.
		var added, now int64
		var urgent bool
		err := tx.QueryRowContext(ctx, `UPDATE tasks SET holder = 0, lease_until = 0, job = 0 WHERE name = $1 AND holder = $2
			RETURNING added, urgent, failures, now_ms()`, task.Name, task.lease.holder).Scan(&added, &urgent, &task.Failures, &now)
		if errors.Is(err, sql.ErrNoRows) {
			return doubtAfterLoss(ctx, tx, task)
		}
		if err != nil {
			return err
		}

		task.conclude(outcome, now)
		due := task.nextDue(outcome, now)
		if added > task.seen {
			due, again = sql.Null[int64]{Valid: true}, []sleeper{{task.Name, line{task.Installation, urgent}}}
		}
		if outcome.Err == nil && outcome.Keep == "" && !due.Valid {
			_, err := tx.ExecContext(ctx, `DELETE FROM tasks WHERE name = $1`, task.Name)
			return err
		}
		if outcome.Err == nil {
			if err := consume(ctx, tx, task, outcome.Keep); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, `UPDATE tasks SET handled = $2, failures = $3, doubt_at = $4, due_at = $5, urgent = $6 WHERE name = $1`,
			task.Name, task.handled, task.Failures, task.doubtAt, due, urgent && due.Valid)
		if err != nil {
			return err
		}
		return q.wake(ctx, tx, again)
	})
	if err == nil {
		q.ring(again)
	}
	return err
}

// consume deletes the entries that a run was given, and leaves keep, if there is any, in the last one's place.
func consume(ctx context.Context, tx *sql.Tx, task *Task, keep string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM inbox WHERE task = $1 AND position <= $2`, task.Name, task.seen)
	if err == nil && keep != "" {
		_, err = tx.ExecContext(ctx, `INSERT INTO inbox (task, position, delivery, payload) VALUES ($1, $2, '', $3)`, task.Name, task.seen, keep)
	}
	return err
}

// doubtAfterLoss has the task run once more. Its new holder may have finished before this run's last write landed.
func doubtAfterLoss(ctx context.Context, tx *sql.Tx, task *Task) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO tasks (name, installation, urgent, added, added_at, due_at) VALUES ($1, $2, TRUE, 1, now_ms(), 0)
		ON CONFLICT (name) DO UPDATE SET added = tasks.added + 1, due_at = 0`, task.Name, task.Installation)
	return err
}

func (t *Task) conclude(outcome Outcome, now int64) {
	if t.doubted.Load() {
		t.doubtAt = now
	}
	if outcome.Err != nil {
		t.Failures++
	} else {
		t.Failures, t.handled = 0, t.seen
	}
}

// nextDue returns when the task runs again if no entry comes, or NULL for never.
func (t *Task) nextDue(outcome Outcome, now int64) sql.Null[int64] {
	if outcome.Err != nil {
		wait := max(retryAfter(t.Failures), time.Until(outcome.NotBefore))
		return sql.Null[int64]{V: now + wait.Milliseconds(), Valid: !outcome.Park}
	}
	for _, after := range rechecks {
		if at := t.doubtAt + after.Milliseconds(); at > t.claimedAt {
			return sql.Null[int64]{V: at, Valid: true}
		}
	}
	return sql.Null[int64]{}
}
