package geom

import "math"

// Package math's trigonometry differs in the last bit between CPUs and from JavaScript's. What is
// here uses only the operations that IEEE 754 defines exactly.

// Turn is a full circle in radians.
const Turn = 2 * math.Pi

// Round returns the nearest whole number. Halves go up, as in JavaScript.
func Round(x float64) float64 { return math.Floor(float64(x) + 0.5) }

// SinCos returns the sine and cosine of an angle in radians. Quarter turns are exact.
func SinCos(angle float64) (sin, cos float64) {
	quarters := angle / (Turn / 4)
	nearest := Round(quarters)
	x := float64((quarters - nearest) * (Turn / 4))
	sin, cos = 1, 1
	for n := 16.0; n > 0; n -= 2 { // Taylor's series, by Horner's rule.
		sin = 1 - x*x*sin/(n*(n+1))
		cos = 1 - x*x*cos/(n*(n-1))
	}
	sin = float64(sin * x)
	switch int64(nearest) & 3 {
	case 1:
		return cos, 0 - sin
	case 2:
		return 0 - sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

// Atan2 returns the angle of the point (x, y), from -π to π.
func Atan2(y, x float64) float64 {
	across, along := math.Abs(y), math.Abs(x)
	if across == 0 && along == 0 {
		return 0
	}
	angle := atan(min(across, along) / max(across, along))
	if across > along {
		angle = Turn/4 - angle
	}
	if x < 0 {
		angle = Turn/2 - angle
	}
	if y < 0 {
		return -angle
	}
	return angle
}

// atan takes a tangent from 0 to 1. Halving the angle twice makes the series converge quickly.
func atan(tangent float64) float64 {
	for range 2 {
		tangent /= 1 + math.Sqrt(1+float64(tangent*tangent))
	}
	sum := 0.0
	for n := 21.0; n > 0; n -= 2 {
		sum = 1/n - float64(tangent*tangent*sum)
	}
	return float64(4 * tangent * sum)
}

// Yawed returns the rotation by an angle about +Y.
func Yawed(yaw float64) Quat {
	sin, cos := SinCos(yaw / 2)
	return Quat{0, sin, 0, cos}
}

// Yaw returns the heading of a unit rotation: the angle about +Y from +Z to where it turns +Z.
func (q Quat) Yaw() float64 {
	forward := q.Rotate(Vec3{0, 0, 1})
	return Atan2(forward[0], forward[2])
}

// Slerp turns from q towards r at a steady rate, the short way round: q and -q are one rotation.
// It is for drawing, and may differ between machines in the last bit.
func (q Quat) Slerp(r Quat, fraction float64) Quat {
	cos := q.axis().Dot(r.axis()) + float64(q[3]*r[3])
	if math.Abs(cos) > 1-1e-12 {
		return r
	}
	angle := math.Acos(math.Abs(cos))
	a, b := math.Sin((1-fraction)*angle)/math.Sin(angle), math.Copysign(1, cos)*math.Sin(fraction*angle)/math.Sin(angle)
	for i := range q {
		q[i] = float64(q[i]*a) + float64(r[i]*b)
	}
	return q
}
