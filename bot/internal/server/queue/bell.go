package queue

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"
)

// A bell tells River at once that a queue has a new job. It stands in for PostgreSQL's NOTIFY on SQLite,
// where River would poll every 50 ms. River still looks for jobs every second, so a missed ring only delays.
type bell chan string

const bellCapacity = 64

// ring does nothing on a nil bell.
func (b bell) ring(queue string) {
	select {
	case b <- queue:
	default:
	}
}

type belledDriver struct {
	riverdriver.Driver[*sql.Tx]
	bell bell
}

func (belledDriver) SupportsListenNotify() bool { return false }

func (d belledDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return belledListener{d.Driver.GetListener(params), d.bell}
}

type belledListener struct {
	riverdriver.Listener
	bell bell
}

func (l belledListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-l.bell:
		return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + queue + `"}`}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
