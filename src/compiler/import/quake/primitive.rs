//! Parses one brush or patch, in any dialect.

use glam::DVec3;

use super::textures;
use super::tokens::unquoted;
use crate::base::diagnostic::Code;
use crate::base::geometry::{Plane, Polytope};
use crate::compiler::import::brush;
use crate::compiler::import::entities::keyvalues::has_non_finite;
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::Material;

pub(super) struct Primitive<'a> {
    /// Its opening brace.
    pub at: &'a str,
    pub form: Result<PrimitiveShape<'a>, Fault<'a>>,
}

pub(super) enum PrimitiveShape<'a> {
    Brush(Vec<Face<'a>>),
    /// Its planes include bevels.
    CompiledBrush {
        planes: Vec<Plane>,
        material: Material,
        is_trigger: bool,
    },
    /// Rows of control points, of equal length. Both counts are odd.
    Patch {
        texture: &'a str,
        /// A compiled map gives this in place of a texture.
        material: Option<Material>,
        rows: Vec<Vec<DVec3>>,
    },
}

pub(super) struct Face<'a> {
    pub points: [DVec3; 3],
    pub texture: &'a str,
    pub dialect: Dialect,
    pub flags: Option<Flags>,
}

/// How a face's texture is aligned, which hints at the game.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Standard,
    Valve,
    BrushDef,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags {
    pub contents: u32,
    pub surface: u32,
}

#[derive(Clone)]
pub(super) struct Fault<'a> {
    pub at: &'a str,
    pub why: String,
    /// `BadShape` is a warning, and the primitive is left out. Any other code is an error.
    pub code: Code,
}

impl<'a> Fault<'a> {
    pub fn bad_shape(at: &'a str, why: impl Into<String>) -> Fault<'a> {
        Fault { at, why: why.into(), code: Code::BadShape }
    }

    pub fn over_limit(at: &'a str, exceeded: Exceeded) -> Fault<'a> {
        Fault { at, why: exceeded.to_string(), code: Code::OverLimit }
    }
}

struct Reader<'a, 'b> {
    tokens: &'b [&'a str],
    /// The last token taken.
    at: &'a str,
}

pub(super) fn read<'a>(opening: &'a str, tokens: &[&'a str]) -> Primitive<'a> {
    let mut reader = Reader { tokens, at: opening };
    let form = if reader.accept("brushDef") {
        reader.brush(true)
    } else if reader.accept("patchDef2") || reader.accept("patchDef3") {
        reader.patch()
    } else {
        reader.brush(false)
    };
    Primitive { at: opening, form }
}

impl<'a> Primitive<'a> {
    pub fn faces(&self) -> &[Face<'a>] {
        if let Ok(PrimitiveShape::Brush(faces)) = &self.form { faces } else { &[] }
    }

    /// The number of planes, which is 0 for a patch.
    pub fn side_count(&self) -> usize {
        if let Ok(PrimitiveShape::CompiledBrush { planes, .. }) = &self.form {
            planes.len()
        } else {
            self.faces().len()
        }
    }

    /// Returns `None` unless it is a brush that encloses something. Like the map compilers, this skips a plane whose
    /// points are collinear.
    pub fn solid(&self) -> Option<Polytope> {
        match &self.form {
            Ok(PrimitiveShape::CompiledBrush { planes, .. }) => brush::solid_without_bevels(planes),
            _ => {
                brush::solid(&Vec::from_iter(self.faces().iter().filter_map(|face| brush::plane_through(face.points))))
            }
        }
    }

    pub fn is_origin(&self) -> bool {
        self.faces().iter().any(textures::is_origin)
    }

    /// Whether every face has the trigger texture.
    pub fn is_trigger(&self) -> bool {
        match &self.form {
            Ok(PrimitiveShape::CompiledBrush { is_trigger, .. }) => *is_trigger,
            _ => self.faces().iter().all(|face| textures::is_trigger(face.texture)),
        }
    }
}

impl<'a> Reader<'a, '_> {
    fn fault(&self, why: impl Into<String>) -> Fault<'a> {
        Fault::bad_shape(self.at, why)
    }

    fn take(&mut self) -> Result<&'a str, Fault<'a>> {
        self.at = self.tokens.split_off_first().ok_or_else(|| self.fault("it ends too soon"))?;
        Ok(self.at)
    }

    fn accept(&mut self, token: &str) -> bool {
        self.tokens.first() == Some(&token) && self.take().is_ok()
    }

    fn expect(&mut self, token: &str) -> Result<(), Fault<'a>> {
        match self.take()? {
            found if found == token => Ok(()),
            found => Err(self.fault(format!("expected `{token}`, found `{found}`"))),
        }
    }

    fn texture(&mut self) -> Result<&'a str, Fault<'a>> {
        match self.take()? {
            "(" | "[" => Err(self.fault("a texture's name is missing")),
            name => Ok(unquoted(name).unwrap_or(name)),
        }
    }

    /// Reads items between parentheses.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Fault<'a>>) -> Result<Vec<T>, Fault<'a>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.accept(")") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn number(&mut self) -> Result<f64, Fault<'a>> {
        let token = self.take()?;
        let number = token.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| match has_non_finite(token) {
            true => Fault { code: Code::BadValue, ..self.fault(format!("`{token}` is not a finite number")) },
            false => self.fault(format!("expected a number, found `{token}`")),
        })
    }

    /// Reads three numbers in parentheses, and skips the `extra` texture coordinates after them.
    fn point(&mut self, extra: usize) -> Result<DVec3, Fault<'a>> {
        self.expect("(")?;
        let point = DVec3::new(self.number()?, self.number()?, self.number()?);
        for _ in 0..extra {
            self.take()?;
        }
        self.expect(")").map(|()| point)
    }

    fn brush(&mut self, is_brush_def: bool) -> Result<PrimitiveShape<'a>, Fault<'a>> {
        let mut faces = Vec::new();
        while !self.tokens.is_empty() {
            faces.push(self.face(is_brush_def)?);
            limits::BRUSH_SIDES.check(faces.len()).map_err(|why| Fault::over_limit(self.at, why))?;
        }
        Ok(PrimitiveShape::Brush(faces))
    }

    /// The numbers that align a texture are not checked: editors write such things as `-1.#IND` there.
    fn face(&mut self, is_brush_def: bool) -> Result<Face<'a>, Fault<'a>> {
        let points = [self.point(0)?, self.point(0)?, self.point(0)?];
        if is_brush_def {
            self.list(|matrix| matrix.list(Reader::take))?;
        }
        let texture = self.texture()?;
        let length = self.tokens.iter().position(|&token| token == "(").unwrap_or(self.tokens.len());
        let trailer = self.tokens.split_off(..length).unwrap_or_default();
        let (dialect, alignment) = match trailer.first() {
            _ if is_brush_def => (Dialect::BrushDef, 0),
            Some(&"[") => (Dialect::Valve, 15),
            _ => (Dialect::Standard, 5),
        };
        let bits = |token: &str| token.parse::<i64>().map_or(0, |bits| bits as u32);
        let flags = match trailer.get(alignment..) {
            Some([contents, surface, _value, ..]) => Some(Flags { contents: bits(contents), surface: bits(surface) }),
            _ => None,
        };
        Ok(Face { points, texture, dialect, flags })
    }

    fn patch(&mut self) -> Result<PrimitiveShape<'a>, Fault<'a>> {
        let texture = self.texture()?;
        let (size, header) = (self.list(Reader::number)?, self.at);
        let rows = self.list(|rows| rows.list(|row| row.point(2)))?;
        let fits = |count: usize, axis: usize| count >= 3 && count % 2 == 1 && size.get(axis) == Some(&(count as f64));
        if fits(rows.len(), 0) && rows.iter().all(|row| fits(row.len(), 1)) {
            return Ok(PrimitiveShape::Patch { texture, material: None, rows });
        }
        Err(Fault::bad_shape(header, "its points must fill a grid of this size, with odd sides of 3 or more"))
    }
}
