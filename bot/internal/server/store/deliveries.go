package store

import (
	"context"
	"time"
)

// RedeliveredTo returns the time, by GitHub's clock, up to which failed deliveries have been sent again.
func (db *DB) RedeliveredTo(ctx context.Context) (time.Time, error) {
	var at int64
	err := db.QueryRowContext(ctx, `SELECT redelivered_to FROM app`).Scan(&at)
	return time.UnixMilli(at), err
}

// SetRedeliveredTo sets the time that [DB.RedeliveredTo] returns.
func (db *DB) SetRedeliveredTo(ctx context.Context, at time.Time) error {
	_, err := db.ExecContext(ctx, `UPDATE app SET redelivered_to = $1`, at.UnixMilli())
	return err
}
