package queue

import (
	"context"
	"time"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// A Backlog counts the tasks that are owed. A later look that is due only to doubt is not owed.
type Backlog struct {
	// Owed tasks are waiting or running. Failing ones, which are among them, wait to be tried again.
	Owed, Failing int
}

// Backlog returns the backlog of all replicas.
func (q *Queue) Backlog(ctx context.Context) (Backlog, error) {
	var b Backlog
	err := q.db.QueryRowContext(ctx, `SELECT count(*), count(CASE WHEN failures > 0 AND holder = 0 AND due_at > now_ms() THEN 1 END) FROM tasks
		WHERE due_at IS NOT NULL AND (added > handled OR failures > 0 OR holder <> 0)`).Scan(&b.Owed, &b.Failing)
	return b, err
}

// Resume makes an installation's failed and parked tasks due now.
func (q *Queue) Resume(ctx context.Context, installation int64) error {
	_, err := q.db.ExecContext(ctx, `UPDATE tasks SET due_at = now_ms() WHERE installation = $1 AND failures > 0`, installation)
	return err
}

// Unpark makes due now those of an installation's parked tasks that have failed fewer than tries times.
func (q *Queue) Unpark(ctx context.Context, installation int64, tries int) error {
	_, err := q.db.ExecContext(ctx, `UPDATE tasks SET due_at = now_ms()
		WHERE installation = $1 AND due_at IS NULL AND failures > 0 AND failures < $2`, installation, tries)
	return err
}

// Retrying returns the names of an installation's tasks that have failed and will run again by themselves.
func (q *Queue) Retrying(ctx context.Context, installation int64) (map[string]bool, error) {
	names, err := store.Column[string](ctx, q.db,
		`SELECT name FROM tasks WHERE installation = $1 AND failures > 0 AND due_at IS NOT NULL`, installation)
	retrying := make(map[string]bool, len(names))
	for _, name := range names {
		retrying[name] = true
	}
	return retrying, err
}

// Prune deletes the tasks that have had no entry since a time and wait for one or keep failing, with what they kept.
func (q *Queue) Prune(ctx context.Context, before time.Time) error {
	_, err := q.db.ExecContext(ctx, `DELETE FROM tasks WHERE (due_at IS NULL OR failures > 0) AND holder = 0 AND added_at < $1`, before.UnixMilli())
	return err
}
