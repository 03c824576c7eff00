//! The page's files, and the questions that it asks. Those are the page's alone, and may change with it.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::atlas::{Atlas, LAST_LEVEL, TILE, TilePos};
use super::watch::{Status, Watch};
use super::{guard, selection};
use crate::chunk::{Area, BlockPos, COORDINATE_LIMIT, ColumnPos};
use crate::picture::{Picture, Ramp, Tint};
use crate::pregen::JobError;
use crate::world::Seed;

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each file's address, type and text.
const FILES: [(&str, &str, &str); 11] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/gestures.js", SCRIPT, include_str!("page/gestures.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/panel.js", SCRIPT, include_str!("page/panel.js")),
    ("/server.js", SCRIPT, include_str!("page/server.js")),
    ("/tiles.js", SCRIPT, include_str!("page/tiles.js")),
    ("/tools.js", SCRIPT, include_str!("page/tools.js")),
    ("/viewport.js", SCRIPT, include_str!("page/viewport.js")),
];

/// How often the file is looked at while a page waits for news, and how many times before it is told that there is none.
const GLANCE: Duration = Duration::from_millis(20);
const GLANCES: u32 = 1000;

type Shared = State<Arc<Server>>;

struct Server {
    watch: Watch,
    seed: Seed,
}

pub fn router(watch: Watch, seed: Seed, threads: usize) -> Router {
    // Each sort of work has turns of its own, so that no sort waits behind another.
    let [tiles, probes, pictures, searches] = [threads, 1, 1, 1].map(|turns| Arc::new(Semaphore::new(turns)));
    let file = |router: Router<_>, (path, kind, text)| router.route(path, get(([(CONTENT_TYPE, kind)], text)));
    FILES
        .into_iter()
        .fold(Router::new(), file)
        .route("/status", get(status))
        .route("/seed", get(parse_seed))
        .route("/tile", question(&tiles, tile))
        .route("/range", question(&tiles, range))
        .route("/probe", question(&probes, probe))
        .route("/slice", question(&pictures, slice))
        .route("/render", question(&pictures, render))
        .route("/locate", question(&searches, locate))
        .route("/area", question(&searches, area))
        .layer(middleware::from_fn(guard::guard))
        .with_state(Arc::new(Server { watch, seed }))
}

type Answer = Result<Response, JobError>;

#[derive(Deserialize)]
struct About {
    world: u64,
    seed: u64,
}

/// Answers a question about one world and seed when it has a turn. One that the page gives up while it waits is dropped
/// with its connection, and one about an earlier world gets an empty answer.
fn question<Q: DeserializeOwned + Send + 'static>(
    turns: &Arc<Semaphore>,
    answer: fn(&Server, &Atlas, Q) -> Answer,
) -> MethodRouter<Arc<Server>> {
    let turns = turns.clone();
    get(move |State(server): Shared, Query(about): Query<About>, Query(question): Query<Q>| async move {
        let turn = turns.acquire_owned().await;
        let work = move || {
            let _turn = turn;
            let atlas = server.watch.atlas(about.world, Seed::new(about.seed))?;
            atlas.map_or(Ok(StatusCode::NO_CONTENT.into_response()), |atlas| answer(&server, &atlas, question))
        };
        match spawn_blocking(work).await {
            Ok(Ok(response)) => response,
            Ok(Err(error @ (JobError::Range(_) | JobError::Refused(_)))) => {
                (StatusCode::BAD_REQUEST, error.to_string()).into_response()
            }
            Ok(Err(error)) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
            Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    })
}

fn png(picture: &Picture) -> Response {
    ([(CONTENT_TYPE, "image/png")], picture.to_png()).into_response()
}

fn data(value: Value) -> Response {
    Json(value).into_response()
}

#[derive(Deserialize)]
struct Since {
    after: Option<u64>,
}

/// Waits until the status is another than the one that the page has.
async fn status(State(server): Shared, Query(Since { after }): Query<Since>) -> Response {
    for _ in 0..GLANCES {
        let asked = server.clone();
        match spawn_blocking(move || asked.watch.status()).await {
            Ok(status) if Some(status.number) == after => tokio::time::sleep(GLANCE).await,
            Ok(status) => return data(describe(&server, status)),
            Err(_) => return StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        }
    }
    StatusCode::NO_CONTENT.into_response()
}

fn describe(server: &Server, Status { number, world, error }: Status) -> Value {
    let world = world.map(|(number, world)| {
        json!({
            "number": number,
            "description": world.description(),
            "heights": [world.heights().start(), world.heights().end()],
            "seaLevel": world.sea_level(),
            "fields": Vec::from_iter(world.fields()),
            "solidFields": Vec::from_iter(world.fields().filter(|&name| world.0.scope.graph.varies(world.0.fields[name]).up)),
            "biomes": Vec::from_iter(world.biomes().map(|biome| json!({ "name": biome.name(), "color": biome.color() }))),
        })
    });
    json!({
        "number": number,
        "name": server.watch.name(),
        "seed": server.seed.to_string(),
        "world": world,
        "error": error,
        "tiling": { "side": TILE, "lastLevel": LAST_LEVEL, "limit": COORDINATE_LIMIT },
        "ramp": Picture::of_values([5, 1], &[0.0, 0.25, 0.5, 0.75, 1.0], &Ramp::default()).pixels(),
    })
}

#[derive(Deserialize)]
struct Typed {
    text: String,
}

async fn parse_seed(Query(Typed { text }): Query<Typed>) -> Response {
    data(
        text.parse::<Seed>()
            .map_or_else(|error| json!({ "error": error.to_string() }), |seed| json!({ "seed": seed.to_string() })),
    )
}

#[derive(Deserialize)]
struct TileQuestion {
    level: u32,
    x: i32,
    z: i32,
    layer: Layer,
    field: Option<String>,
    y: Option<i32>,
    low: Option<f32>,
    high: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Layer {
    Relief,
    Biomes,
    Field,
}

fn tile(_: &Server, atlas: &Atlas, TileQuestion { level, x, z, layer, field, y, low, high }: TileQuestion) -> Answer {
    let tile = TilePos { level, x, z };
    Ok(png(&match (layer, field, y, low.zip(high)) {
        (Layer::Relief, ..) => atlas.map_tile(tile, Tint::Ground)?,
        (Layer::Biomes, ..) => atlas.map_tile(tile, Tint::Biome)?,
        (Layer::Field, Some(field), Some(y), Some((low, high))) if low <= high => {
            atlas.field_tile(tile, &field, y, [low, high])?
        }
        _ => return Err(JobError::Refused("a field's tile needs `field`, `y`, and `low` up to `high`".into())),
    }))
}

#[derive(Deserialize)]
struct RangeQuestion {
    field: String,
    x: i32,
    y: i32,
    z: i32,
    radius: u32,
}

fn range(_: &Server, atlas: &Atlas, RangeQuestion { field, x, y, z, radius }: RangeQuestion) -> Answer {
    Ok(data(json!(atlas.range(&field, BlockPos::new(x, y, z), radius)?)))
}

#[derive(Deserialize)]
struct Block {
    x: i32,
    y: i32,
    z: i32,
}

fn probe(_: &Server, atlas: &Atlas, Block { x, y, z }: Block) -> Answer {
    atlas.probe(BlockPos::new(x, y, z)).map(data)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    x: i32,
    z: i32,
    to_x: i32,
    to_z: i32,
}

fn slice(_: &Server, atlas: &Atlas, Line { x, z, to_x, to_z }: Line) -> Answer {
    Ok(png(&atlas.slice(ColumnPos::new(x, z), ColumnPos::new(to_x, to_z))?))
}

#[derive(Deserialize)]
struct Outlook {
    x: i32,
    z: i32,
    heading: f32,
}

fn render(_: &Server, atlas: &Atlas, Outlook { x, z, heading }: Outlook) -> Answer {
    Ok(png(&atlas.render(ColumnPos::new(x, z), heading)?))
}

#[derive(Deserialize)]
struct Search {
    x: i32,
    z: i32,
    biome: Option<String>,
}

fn locate(_: &Server, atlas: &Atlas, Search { x, z, biome }: Search) -> Answer {
    let found = atlas.locate(biome.as_deref(), ColumnPos::new(x, z))?;
    Ok(data(json!({ "found": found.map(|column| json!({ "x": column.x, "z": column.z })) })))
}

#[derive(Deserialize)]
struct Square {
    x: i32,
    z: i32,
    radius: u32,
}

fn area(server: &Server, atlas: &Atlas, Square { x, z, radius }: Square) -> Answer {
    selection::commands(atlas, &server.watch.name(), Area::square(ColumnPos::new(x, z), radius)?).map(data)
}
