package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

var sameOrigin http.CrossOriginProtection

func (x *exchange) checkAccess() error {
	switch {
	case x.route.public:
		return nil
	case sameOrigin.Check(x.r) != nil:
		return fail(http.StatusForbidden, "a web page on another origin may not use this server")
	case x.trusted():
		return nil
	case x.config.APIKey != "":
		return fail(http.StatusUnauthorized, "the bearer token is missing or wrong")
	}
	return fail(http.StatusForbidden, "a server with no API key does not answer to the name %.80q; set a key, or list the name with --allow-host", x.r.Host)
}

// trusted reports whether the request has the key or, if there is none, cannot have come by DNS rebinding.
func (x *exchange) trusted() bool {
	if x.config.APIKey == "" {
		return isOwnHost(x.r.Host, x.config.Hosts)
	}
	scheme, token, _ := strings.Cut(x.r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(x.config.APIKey))
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

// isOwnHost accepts any IP address, since a page can rebind only a name.
func isOwnHost(hostAndPort string, allowed []string) bool {
	host := hostName(hostAndPort)
	_, notAddress := netip.ParseAddr(host)
	return notAddress == nil || host == "localhost" ||
		slices.ContainsFunc(allowed, func(name string) bool { return name == "*" || hostName(name) == host })
}

func hostName(hostAndPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: strings.TrimSpace(hostAndPort)}).Hostname()), ".")
}
