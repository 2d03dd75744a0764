package queue

import (
	"context"
	"database/sql"
	"strings"

	"github.com/qaloop/qaloop/bot/internal/server/store"
)

// Move renames the tasks whose names begin with from, so that they begin with to, and makes them due. Where
// that name is taken, the entries join. Tasks that are running stay, and Move reports whether any did.
func (q *Queue) Move(ctx context.Context, from, to string) (running bool, err error) {
	const named = `substr(name, 1, $1) = $2`
	err = q.db.Commit(ctx, func(tx *sql.Tx) error {
		// This locks the rows, so that none is claimed or gets an entry before it is deleted.
		tasks, err := store.All(ctx, tx, func(s *sleeper) []any { return []any{&s.name, &s.installation, &s.urgent} },
			`UPDATE tasks SET job = 0 WHERE lease_until < now_ms() AND `+named+` RETURNING name, installation, urgent`, len(from), from)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			if err := move(ctx, tx, task, to+strings.TrimPrefix(task.name, from)); err != nil {
				return err
			}
		}
		return tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM tasks WHERE `+named+`)`, len(from), from).Scan(&running)
	})
	return running, err
}

// move leaves it to [Queue.watch] to wake the new task.
func move(ctx context.Context, tx *sql.Tx, task sleeper, name string) error {
	entries, err := store.All(ctx, tx, func(e *Entry) []any {
		*e = Entry{Task: name, Installation: task.installation, Urgent: task.urgent}
		return []any{&e.Delivery, &e.Payload}
	}, `SELECT delivery, payload FROM inbox WHERE task = $1 ORDER BY position`, task.name)
	if err == nil && len(entries) > 0 {
		_, _, err = appendEntries(ctx, tx, entries)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM tasks WHERE name = $1`, task.name)
	}
	return err
}
