//! Reading a list that the server gives a page at a time.

/// `all!(connection.tournaments().list_bots(request).bots)` is every item, or with a limit the first so many.
macro_rules! all {
    ($connection:ident.$service:ident().$method:ident($request:expr).$items:ident $(, $limit:expr)?) => {
        async {
            let (mut items, mut request, limit) = (Vec::new(), $request, usize::MAX $(.min($limit))?);
            loop {
                request.page_size = u32::try_from(limit - items.len()).unwrap_or(u32::MAX);
                let page = $crate::api::call!($connection.$service().$method(request)).await?;
                items.extend(page.$items);
                if items.len() >= limit || page.next_page_token.is_empty() {
                    return Ok::<_, $crate::api::Refused>(items);
                }
                request.page_token = page.next_page_token;
            }
        }
    };
}
pub(super) use all;
