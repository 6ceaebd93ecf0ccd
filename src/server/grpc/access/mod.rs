//! Who is calling, and what they may do.

mod account;
mod admission;

use std::collections::HashMap;
use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use http::HeaderMap;
use lru::LruCache;
use tonic::Status;

use super::Limits;
use super::status::Reason;
use crate::game::{Caller, Digest};
pub(super) use account::Account;
pub(super) use admission::{AdmissionLayer, Admitted, StreamPermit};

/// An address that is forgotten starts with a fresh allowance.
const REMEMBERED_ADDRESSES: NonZeroUsize = NonZeroUsize::new(65_536).unwrap();

/// Each may do all that the one before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Watch,
    Play,
    Organise,
    Admin,
}

impl Role {
    const NAMES: [(&str, Self); 5] = [
        ("watch", Self::Watch),
        ("play", Self::Play),
        ("organise", Self::Organise),
        ("admin", Self::Admin),
        ("organize", Self::Organise),
    ];

    /// In any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, role)| role)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].0)
    }
}

/// What a server knows of an API key.
#[derive(Clone)]
pub(crate) struct Key {
    pub name: String,
    pub role: Role,
    pub digest: Digest,
}

pub(crate) struct Access {
    pub(super) limits: Limits,
    anonymous_role: Option<Role>,
    /// A server that takes no keys ignores one, which a client may be sending to every server.
    takes_keys: bool,
    by_key: RwLock<HashMap<[u8; 32], Arc<Account>>>,
    by_address: Mutex<LruCache<IpAddr, Arc<Account>>>,
}

impl Access {
    pub fn new(limits: Limits, anonymous_role: Option<Role>, takes_keys: bool) -> Self {
        let by_address = Mutex::new(LruCache::sparse(REMEMBERED_ADDRESSES));
        Self { limits, anonymous_role, takes_keys, by_key: RwLock::default(), by_address }
    }

    /// A key that stays keeps what it has used of its limits, and one that goes loses its streams.
    pub fn set_keys(&self, keys: impl IntoIterator<Item = Key>) {
        let mut accounts = self.by_key.write().unwrap_or_else(PoisonError::into_inner);
        let mut old = std::mem::take(&mut *accounts);
        for Key { name, role, digest } in keys {
            let account = old
                .remove(&digest.0)
                .unwrap_or_else(|| Account::new(Caller::with_key(&name), Some(name), &self.limits));
            account.set_role(Some(role));
            accounts.insert(digest.0, account);
        }
        old.values().for_each(|account| account.set_role(None));
    }

    /// For the calls from this address that bring no key.
    pub(super) fn anonymous(&self, address: IpAddr) -> Arc<Account> {
        let mut accounts = self.by_address.lock().unwrap_or_else(PoisonError::into_inner);
        let create = || {
            let account = Account::new(Caller::at_address(subscriber(address)), None, &self.limits);
            account.set_role(self.anonymous_role);
            account
        };
        accounts.get_or_insert(subscriber(address), create).clone()
    }

    /// `None` for a call without a key. No error repeats the header.
    fn key_holder(&self, headers: &HeaderMap) -> Result<Option<Arc<Account>>, Status> {
        let Some(header) = headers.get(http::header::AUTHORIZATION) else { return Ok(None) };
        let words = header.to_str().ok().and_then(|text| text.split_once(' '));
        let key = words.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, key)| key.trim());
        let accounts = self.by_key.read().unwrap_or_else(PoisonError::into_inner);
        match key.map(|key| accounts.get(&Digest::of(key).0)) {
            Some(Some(account)) => Ok(Some(account.clone())),
            _ if !self.takes_keys => Ok(None),
            Some(None) => Err(unknown_key()),
            None => Err(Reason::API_KEY_INVALID.status("the authorization header must be `Bearer KEY`")),
        }
    }
}

fn unknown_key() -> Status {
    Reason::API_KEY_INVALID.status("this API key is not one of the server's, or has been revoked")
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subscriber_is_an_ipv4_address_or_an_ipv6_network() {
        let same = |one: &str, other: &str| subscriber(one.parse().unwrap()) == subscriber(other.parse().unwrap());

        assert!(same("2001:db8::1", "2001:db8::ffff:2") && !same("2001:db8::1", "2001:db8:0:1::1"));
        assert!(same("192.0.2.1", "::ffff:192.0.2.1") && !same("::ffff:192.0.2.1", "::ffff:192.0.2.2"));
    }
}
