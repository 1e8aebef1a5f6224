//! Which of the loaded objects a name resolves to.

use std::ffi::CStr;

use super::elf::{self, Object};
use crate::sys::errno;

/// The objects that are loaded now, in the order of loading.
pub(super) struct Objects(Vec<Object>);

impl Objects {
    /// No thread can unload one while `read` runs. It must not call `dlsym`, whose lock ranks above that one.
    pub(super) fn with<T>(read: impl FnOnce(&Self) -> Option<T>) -> Option<T> {
        let mut read = Some(read);
        // SAFETY: the loader's lock is held during a walk.
        elf::find_description(|_| Some(read.take()?(&unsafe { Self::loaded() })))?
    }

    /// # Safety
    /// No object is unloaded while the result lives.
    pub(super) unsafe fn loaded() -> Self {
        let mut objects = Vec::new();
        elf::first_answer::<()>(|object| {
            // SAFETY: as the caller promises.
            objects.push(unsafe { object.keep() });
            None
        });
        Self(objects)
    }

    pub(super) fn executable(&self) -> Option<&Object> {
        self.0.first()
    }

    pub(super) fn holding(&self, address: usize) -> Option<&Object> {
        self.0.iter().find(|object| object.holds(address))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Object> {
        self.0.iter()
    }

    pub(super) fn after_us(&self) -> impl Iterator<Item = &Object> {
        self.0.iter().skip_while(|object| !object.is_ours()).skip(1)
    }

    /// The executable or the argument of `dlopen` for whose sake `object` was loaded.
    pub(super) fn root_of<'a>(&'a self, object: &'a Object) -> &'a Object {
        let mut earlier = self.0.iter().take_while(|other| !other.is(object));
        let needer = earlier.find(|other| other.needed().any(|needed| object.is_named(needed)));
        needer.map_or(object, |needer| self.root_of(needer))
    }

    /// The first definition, other than ours, in `root` and all that it needs, breadth first.
    pub(super) fn in_scope_of(&self, root: &Object, name: &CStr, version: Option<&CStr>) -> Option<usize> {
        let (mut scope, mut place) = (vec![root], 0);
        while let Some(&object) = scope.get(place) {
            if let Some(address) = object.definition(name, version).filter(|_| !object.is_ours()) {
                return Some(address);
            }
            for needed in object.needed() {
                let found = self.0.iter().find(|candidate| candidate.is_named(needed));
                let new = found.filter(|found| !scope.iter().any(|listed| listed.is(found)));
                scope.extend(new);
            }
            place += 1;
        }
        None
    }
}

/// The loader's answer for the global scope, of which only it knows the members.
pub(super) fn next_global(name: &CStr, version: Option<&CStr>) -> Option<usize> {
    // SAFETY: the strings end in NUL.
    let address = errno::preserved(|| unsafe {
        let address = match version {
            Some(version) => libc::dlvsym(libc::RTLD_NEXT, name.as_ptr(), version.as_ptr()),
            None => libc::dlsym(libc::RTLD_NEXT, name.as_ptr()),
        };
        if address.is_null() {
            // The program must not find our failure in `dlerror`.
            libc::dlerror();
        }
        address as usize
    });
    (address != 0).then_some(address)
}
