package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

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
