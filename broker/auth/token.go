// Package auth says who a client is and where it comes from: tokens, login by name alone, web
// origins and proxies. What an identity may do is for the broker and the worlds to say.
package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"github.com/hiroba/hiroba/schemas"
)

// MinSecretBytes is the length below which a secret can be guessed from one of its tokens.
const MinSecretBytes = 32

// AnyWorld in a token's worlds admits it to every world, private ones included.
const AnyWorld = "*"

const (
	defaultAudience = "hiroba"
	maxNameBytes    = 256
	// clockSkew forgives an issuer whose clock is ahead. Expiry gets no such grace.
	clockSkew = time.Minute
)

// Identity is who a client has proved to be.
type Identity struct {
	Player string
	// Name is the display name, if any.
	Name string
	Role schemas.Role
	// Worlds, unless nil, are the only worlds that the player may enter.
	Worlds []string
	// Guest means that nobody can log in as this player once the token has expired.
	Guest bool
	// Expires is zero for a login by name alone.
	Expires time.Time
}

// MayEnter reports whether the identity is admitted to a world or a copy of it.
func (id *Identity) MayEnter(world string, private bool) bool {
	if id.Worlds == nil {
		return !private
	}
	return slices.ContainsFunc(id.Worlds, func(named string) bool {
		return named == AnyWorld || named == world || named == schemas.BaseWorld(world)
	})
}

func (id *Identity) check() error {
	if err := schemas.CheckID(id.Player); err != nil {
		return fmt.Errorf("the player's id is not valid: %w", err)
	}
	if len(id.Name) > maxNameBytes {
		return fmt.Errorf("the display name is longer than %d bytes", maxNameBytes)
	}
	if !isKnown(id.Role) {
		return fmt.Errorf("the role %q is not admin, service or host", id.Role)
	}
	return nil
}

func isKnown(role schemas.Role) bool {
	return role == schemas.RolePlayer || role == schemas.RoleAdmin || role == schemas.RoleService || role == schemas.RoleHost
}

type claims struct {
	jwt.RegisteredClaims
	Name   string       `json:"name,omitzero"`
	Role   schemas.Role `json:"role,omitzero"`
	Worlds []string     `json:"worlds,omitzero"`
	Guest  bool         `json:"guest,omitzero"`
}

// Mint signs an HS256 token for id, which must expire.
func Mint(secret []byte, id Identity) (string, error) {
	if len(secret) == 0 || id.Expires.IsZero() {
		return "", errors.New("a token needs a secret and an expiry")
	}
	if err := id.check(); err != nil {
		return "", err
	}
	registered := jwt.RegisteredClaims{Subject: id.Player, ExpiresAt: jwt.NewNumericDate(id.Expires)}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims{registered, id.Name, id.Role, id.Worlds, id.Guest}).SignedString(secret)
}

// Options says whom to believe.
type Options struct {
	// Secret verifies HS256 tokens.
	Secret []byte
	// JWKSURL serves the public keys that verify all other tokens.
	JWKSURL string
	// Issuer and Audience are required of tokens verified through JWKSURL. Without an Audience,
	// such a token must name none, or "hiroba".
	Issuer, Audience string
	// NameOnly lets a client on this machine log in as an ordinary player without a token. Set it
	// only while every listener is on loopback and the user has configured no key.
	NameOnly bool
	// Origins are the web origins allowed beside the server's own, such as "https://example.com",
	// "https://*.example.com" or "*".
	Origins []string
	// TrustedProxies are believed when they name a client in X-Forwarded-For.
	TrustedProxies []netip.Prefix
	Logger         *slog.Logger
}

// Authenticator checks logins. It is safe for concurrent use.
type Authenticator struct {
	options Options
	keys    keyfunc.Keyfunc
	parser  *jwt.Parser
}

// New returns an Authenticator, which keeps its JWKS keys fresh until ctx ends.
func New(ctx context.Context, options Options) (*Authenticator, error) {
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	if err := checkOrigins(options.Origins); err != nil {
		return nil, err
	}
	if n := len(options.Secret); n > 0 && n < MinSecretBytes {
		options.Logger.Warn("the token secret is short enough to guess", "bytes", n, "advised", MinSecretBytes)
	}
	a := &Authenticator{options: options, parser: jwt.NewParser(jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))}
	if options.JWKSURL == "" {
		return a, nil
	}
	var err error
	// An unknown key id fetches the set again, but so seldom that made-up ids cost the issuer nothing.
	a.keys, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{options.JWKSURL}, keyfunc.Override{
		HTTPTimeout:       5 * time.Second,
		RefreshInterval:   10 * time.Minute,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(10*time.Second), 2),
		RateLimitWaitMax:  5 * time.Second,
		RefreshErrorHandlerFunc: func(url string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				options.Logger.Warn("cannot fetch the token keys", "url", url, "error", err)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot use the JWKS URL %q: %w", options.JWKSURL, err)
	}
	return a, nil
}

// Token verifies a JWT. It may wait for the JWKS server.
func (a *Authenticator) Token(token string) (Identity, error) {
	var c claims
	if _, err := a.parser.ParseWithClaims(token, &c, a.key); err != nil {
		return Identity{}, fmt.Errorf("the token is refused: %w", err)
	}
	id := Identity{Player: c.Subject, Name: c.Name, Role: c.Role, Worlds: c.Worlds, Guest: c.Guest, Expires: c.ExpiresAt.Time}
	if !isKnown(id.Role) {
		id.Role = schemas.RolePlayer // Identity providers have roles of their own, such as "authenticated".
	}
	if !time.Now().Before(id.Expires) {
		return Identity{}, fmt.Errorf("the token is refused: %w", jwt.ErrTokenExpired)
	}
	if err := id.check(); err != nil {
		return Identity{}, fmt.Errorf("the token is refused: %w", err)
	}
	return id, nil
}

// key picks the key by the token's algorithm, so that a public key never serves as an HMAC secret.
func (a *Authenticator) key(token *jwt.Token) (any, error) {
	switch token.Method.(type) {
	case *jwt.SigningMethodHMAC:
		if token.Method == jwt.SigningMethodHS256 && len(a.options.Secret) > 0 {
			return a.options.Secret, nil
		}
	case *jwt.SigningMethodRSA, *jwt.SigningMethodRSAPSS, *jwt.SigningMethodECDSA, *jwt.SigningMethodEd25519:
		if a.keys != nil {
			if err := a.checkAddressing(token.Claims.(*claims)); err != nil {
				return nil, err
			}
			return a.keys.Keyfunc(token)
		}
	}
	return nil, fmt.Errorf("this server has no key for %s", token.Method.Alg())
}

// checkAddressing keeps out the tokens that an identity provider issues for its other customers.
func (a *Authenticator) checkAddressing(c *claims) error {
	if a.options.Issuer != "" && c.Issuer != a.options.Issuer {
		return jwt.ErrTokenInvalidIssuer
	}
	audience := a.options.Audience
	if audience == "" {
		if len(c.Audience) == 0 {
			return nil
		}
		audience = defaultAudience
	}
	if !slices.Contains(c.Audience, audience) {
		return jwt.ErrTokenInvalidAudience
	}
	return nil
}

// Login checks a username and a password, which is a token or, from a local peer, nothing.
func (a *Authenticator) Login(username, password string, peer Peer) (Identity, error) {
	if password != "" {
		id, err := a.Token(password)
		if err == nil && username != "" && username != id.Player {
			return Identity{}, fmt.Errorf("the username must be the token's subject, %q", id.Player)
		}
		return id, err
	}
	if !a.AllowsNameOnly(peer) {
		return Identity{}, errors.New("a token is required: `hiroba token NAME` makes one")
	}
	if username == "" {
		return Identity{}, errors.New("a username is required: it is the player's id")
	}
	id := Identity{Player: username}
	if err := id.check(); err != nil {
		return Identity{}, err
	}
	return id, nil
}

// AllowsNameOnly reports whether peer may log in without a token. Nobody may on a server that is
// known to stand behind a proxy.
func (a *Authenticator) AllowsNameOnly(peer Peer) bool {
	return a.options.NameOnly && len(a.options.TrustedProxies) == 0 && peer.Direct()
}
