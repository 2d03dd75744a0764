//go:build linux

package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/qaloop/qaloop/bot/internal/githubsim"
)

func TestAGroupOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.embed(w.options())
	pr := w.green(w.repo)
	outage := w.gh.Inject(githubsim.Fault{Path: "/graphql", Status: http.StatusBadGateway, Times: githubsim.Always})
	group := pr.Enqueue("maintainer")
	w.deliver()
	w.await("the group's error", func() bool { return w.repo.Status(group, check).State == "error" })
	outage.Remove()
	w.await("the group to pass", func() bool { return w.repo.Status(group, check).State == "success" })
}

func TestThePeriodicSweepRepairsALostGroup(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	options := w.options()
	options.SweepInterval = time.Second
	s := w.embed(options)
	pr := w.green(w.repo)
	group := pr.Enqueue("maintainer")
	w.gh.TakeEvents()
	state := func() string { return w.repo.Status(group, check).State }
	w.await("the group to pass", func() bool { return state() == "success" })

	// A new group leaves the pull request itself as it was.
	w.sweep(s)
	w.repo.Push("maintainer", "")
	w.gh.TakeEvents()
	group = pr.Group()
	w.await("the new group to pass", func() bool { return state() == "success" })
}
