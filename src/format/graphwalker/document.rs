//! GraphWalker's JSON, as it is saved. Text is borrowed where it can be, so that it has a line.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Deserialize)]
pub struct Document<'a> {
    pub name: Option<String>,
    #[serde(borrow)]
    pub models: Vec<Model<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model<'a> {
    pub start_element_id: Option<String>,
    #[serde(default, borrow)]
    pub vertices: Vec<Element<'a>>,
    #[serde(default, borrow)]
    pub edges: Vec<Element<'a>>,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub actions: Vec<String>,
    #[serde(flatten)]
    pub others: IndexMap<String, IgnoredAny>,
}

/// A vertex or an edge.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Element<'a> {
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    pub name: Option<String>,
    pub shared_state: Option<String>,
    pub source_vertex_id: Option<String>,
    #[serde(borrow)]
    pub target_vertex_id: Cow<'a, str>,
    pub guard: Option<String>,
    pub actions: Vec<String>,
    pub requirements: Vec<String>,
    #[serde(flatten)]
    pub others: IndexMap<String, IgnoredAny>,
}

/// The text of an optional field, unless it is blank.
pub fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Element<'_> {
    pub fn label(&self) -> &str {
        given(&self.name).unwrap_or(&self.id)
    }
}
