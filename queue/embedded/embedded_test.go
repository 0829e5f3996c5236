package embedded

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/layago/laya-go/queue"
)

// The settings alone are checked, so that a fault here could not open a port.
func TestAnAddressThatOthersCanReachNeedsALogin(t *testing.T) {
	for addr, open := range map[string]bool{"": false, "127.0.0.1:1": false, "[::1]:1": false, ":1": true, "0.0.0.0:1": true, "[::]:1": true} {
		if _, err := (Config{Dir: "d", Addr: addr}).options(); (err != nil) != open {
			t.Errorf("%q with no login: %v", addr, err)
		}
		if _, err := (Config{Dir: "d", Addr: addr, Login: queue.Login{Token: "t"}}).options(); err != nil {
			t.Errorf("%q with a token: %v", addr, err)
		}
	}
	if _, err := (Config{Dir: "d", Addr: ":1", Login: queue.Login{User: "u"}}).options(); err == nil {
		t.Error("a user with no password was taken for a login")
	}
}

func TestTheLoginAndTLSAreRequiredAndThePortAndFolderAreNotShared(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	config := Config{Dir: t.TempDir(), Addr: "127.0.0.1:0", Login: queue.Login{Token: "secret"}, TLS: &tls.Config{Certificates: certified.TLS.Certificates}}
	s, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	roots := x509.NewCertPool()
	roots.AddCert(certified.Certificate())
	trust, login := nats.Secure(&tls.Config{RootCAs: roots}), config.Login.Option()
	for i, options := range [][]nats.Option{{trust, login}, {trust}, {login}} {
		client, err := queue.Connect(t.Context(), s.Addr(), queue.Config{Options: options})
		if (err == nil) != (i == 0) {
			t.Errorf("client %d: %v", i, err)
		} else if err == nil {
			client.Close()
		}
	}
	own, err := s.Connect(t.Context(), queue.Config{})
	if err != nil {
		t.Fatal(err)
	}
	own.Close()
	for want, second := range map[string]Config{"another process hosts": config, "listen": {Dir: t.TempDir(), Addr: s.Addr()}} {
		if _, err := Start(t.Context(), second); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrInUse) != (second.Dir == config.Dir) {
			t.Errorf("got %v, not %q", err, want)
		}
	}
}

func TestPackageQueueLinksNoServer(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..").Output()
	if text := string(linked); err != nil || strings.Contains(text, "nats-server") || !strings.Contains(text, "nats.go") {
		t.Error(text, err)
	}
}
