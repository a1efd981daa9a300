package geom

import "math"

// Quat is a rotation: x, y, z, w.
type Quat [4]float64

// NoRotation is the identity rotation.
func NoRotation() Quat { return Quat{0, 0, 0, 1} }

func (q Quat) axis() Vec3 { return Vec3{q[0], q[1], q[2]} }

// Mul returns the rotation that applies r first and q second.
func (q Quat) Mul(r Quat) Quat {
	v := r.axis().Times(q[3]).Add(q.axis().Times(r[3])).Add(q.axis().Cross(r.axis()))
	return Quat{v[0], v[1], v[2], float64(q[3]*r[3]) - q.axis().Dot(r.axis())}
}

// Inverse undoes a unit rotation.
func (q Quat) Inverse() Quat { return Quat{-q[0], -q[1], -q[2], q[3]} }

// Length is 1 for a proper rotation.
func (q Quat) Length() float64 { return math.Sqrt(q.axis().Dot(q.axis()) + float64(q[3]*q[3])) }

// Normalized scales a non-zero q to length 1.
func (q Quat) Normalized() Quat {
	length := q.Length()
	return Quat{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

// Rotate turns v by a unit rotation.
func (q Quat) Rotate(v Vec3) Vec3 {
	twice := q.axis().Cross(v).Times(2)
	return v.Add(twice.Times(q[3])).Add(q.axis().Cross(twice))
}

// Transform places something in its parent's frame: scaled, then rotated, then moved.
// Scales multiply axis by axis down a hierarchy, so nothing is ever sheared.
type Transform struct {
	Pos   Vec3 `json:"pos"`
	Rot   Quat `json:"rot"`
	Scale Vec3 `json:"scale"`
}

// At returns the transform that only moves to pos.
func At(pos Vec3) Transform { return Transform{Pos: pos, Rot: NoRotation(), Scale: Vec3{1, 1, 1}} }

// Apply takes a point from t's own frame to its parent's.
func (t Transform) Apply(p Vec3) Vec3 { return t.Pos.Add(t.Rot.Rotate(p.Mul(t.Scale))) }

// Unapply takes a point from the parent's frame to t's own.
func (t Transform) Unapply(p Vec3) Vec3 { return t.Rot.Inverse().Rotate(p.Sub(t.Pos)).Div(t.Scale) }

// Compose takes a child's transform from t's own frame to its parent's.
func (t Transform) Compose(child Transform) Transform {
	return Transform{Pos: t.Apply(child.Pos), Rot: t.Rot.Mul(child.Rot), Scale: t.Scale.Mul(child.Scale)}
}

// Relative is the inverse of Compose: the local transform that puts a child of t at outer.
func (t Transform) Relative(outer Transform) Transform {
	return Transform{Pos: t.Unapply(outer.Pos), Rot: t.Rot.Inverse().Mul(outer.Rot), Scale: outer.Scale.Div(t.Scale)}
}
