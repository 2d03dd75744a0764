package admin

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var token = strings.Repeat("right", 8)

func from(address string) *http.Request { return &http.Request{RemoteAddr: address} }

func TestWrongTokensAreLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New(token, "pepper")
		for i := range maxFailures {
			// A success refunds nothing, or a guesser behind a busy address would never be stopped.
			if err := g.Check(from("[2001:db8::1]:1"), " "+token+"\n"); err != nil {
				t.Fatalf("after %d failures, the right token got %v", i, err)
			}
			if err := g.Check(from(fmt.Sprintf("[2001:db8::%d]:%d", i, i+1)), "wrong"); !errors.Is(err, ErrWrongToken) {
				t.Fatalf("failure %d got %v", i+1, err)
			}
		}
		time.Sleep(window / 4)
		if limited, ok := errors.AsType[*LimitedError](g.Check(from("[2001:db8::ff]:1"), token)); !ok || limited.Seconds != 45 {
			t.Errorf("the same network got %v, want a wait of 45 s", limited)
		}
		if err := g.Check(from("192.0.2.1:1"), token); err != nil {
			t.Errorf("another address got %v", err)
		}
		time.Sleep(45 * time.Second)
		if err := g.Check(from("[2001:db8::1]:1"), token); err != nil {
			t.Errorf("after the wait, got %v", err)
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	g := New(token, "pepper")
	for i := range 2 * rememberedAddresses {
		_ = g.Check(from(fmt.Sprintf("[2001:db8:%x::1]:1", i)), "wrong")
	}
	if got := g.failures.Len(); got != rememberedAddresses {
		t.Errorf("it remembers %d addresses, want %d", got, rememberedAddresses)
	}
}

func TestNoTokenLetsNobodyIn(t *testing.T) {
	g := New("", "pepper")
	if !g.Off() || g.Check(from("192.0.2.1:1"), "") == nil || g.ValidSession(g.NewSession()) {
		t.Error("a guard with no token is not shut")
	}
}

func TestSessions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session, replica := New(token, "pepper").NewSession(), New(token, "pepper")
		time.Sleep(SessionTerm - time.Second)
		if !replica.ValidSession(session) || strings.Contains(session, token) {
			t.Errorf("%q must suit another replica, and hold no token", session)
		}
		if New(token+"2", "pepper").ValidSession(session) || New(token, "another").ValidSession(session) {
			t.Error("a session outlives its secrets")
		}
		for _, changed := range []string{"", ".", "9" + session, session[:len(session)-1], session + "A"} {
			if replica.ValidSession(changed) {
				t.Errorf("%q is accepted", changed)
			}
		}
		time.Sleep(time.Second)
		if replica.ValidSession(session) {
			t.Error("a session outlives its term")
		}
	})
}
