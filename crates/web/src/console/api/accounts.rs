//! `/api/account`, which is the caller's own, and `/api/users`.

use accounts::{IssuedToken, NewUser, PasswordChange, TokenView, UserChange, UserView};
use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Deserialize;

use crate::Problem;
use crate::console::caller::{All, Answer, Caller, Done};
use crate::cookies;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Passwords {
    current: String,
    new: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    name: String,
}

pub async fn account(caller: Caller) -> Answer<UserView> {
    caller.answer(|it| it.accounts.user(it.name())).await
}

pub async fn log_out(caller: Caller) -> Result<impl IntoResponse, Problem> {
    let ended = [(header::SET_COOKIE, cookies::SESSION.ended(&caller.settings))];
    let done = caller.perform(|it| it.visitor.session.as_ref().map_or(Ok(()), |session| it.accounts.log_out(session)));
    Ok((ended, done.await?))
}

pub async fn change_password(caller: Caller, Json(Passwords { current, new }): Json<Passwords>) -> Done {
    let change = move |it: &Caller| {
        let change = PasswordChange { current: &current, new: &new, session: it.visitor.session.as_deref() };
        it.accounts.change_password(it.name(), &change)
    };
    caller.perform(change).await
}

pub async fn tokens(caller: Caller) -> Answer<All<TokenView>> {
    caller.answer(|it| it.accounts.tokens(it.name()).map(All::from)).await
}

pub async fn issue_token(caller: Caller, Json(token): Json<NewToken>) -> Answer<IssuedToken> {
    caller.answer(move |it| it.accounts.issue_token(it.name(), it.name(), &token.name)).await
}

pub async fn revoke_token(caller: Caller, Path(id): Path<i64>) -> Done {
    caller.perform(move |it| it.accounts.revoke_tokens(it.name(), it.name(), Some(id)).map(drop)).await
}

pub async fn users(caller: Caller) -> Answer<All<UserView>> {
    caller.answer(|it| it.accounts.users().map(All::from)).await
}

pub async fn add_user(caller: Caller, Json(user): Json<NewUser>) -> Answer<UserView> {
    caller.answer(move |it| it.accounts.add_user(it.name(), &user)).await
}

pub async fn change_user(caller: Caller, Path(name): Path<String>, Json(change): Json<UserChange>) -> Answer<UserView> {
    caller.answer(move |it| it.accounts.change_user(it.name(), &name, &change)).await
}

pub async fn remove_user(caller: Caller, Path(name): Path<String>) -> Done {
    caller.perform(move |it| it.accounts.remove_user(it.name(), &name)).await
}
