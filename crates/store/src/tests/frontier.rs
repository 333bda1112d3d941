use outcome::retry::Patience;
use outcome::{Cause, Failure, Outcome};

use super::Place;
use crate::{Address, Aside, DAY, Db, Ending, Harvest, Lead, Paging, Standing, Task};

fn page(path: &str, priority: f64) -> Address {
    Address::seed(Task::Page, &format!("https://example.org{path}").parse().unwrap(), "user", priority)
}

fn queue(db: &Db) -> Vec<Address> {
    let hosts = db.ready_hosts(0, 10).unwrap();
    let queued = hosts.iter().flat_map(|host| db.queued_at(host, f64::MIN..f64::MAX, 10).unwrap());
    queued.map(|queued| queued.address).collect()
}

fn standing(db: &Db, address: &Address) -> Standing {
    db.trace(address.id).unwrap().unwrap().standing
}

fn with_db(test: impl Fn(&Db) -> crate::Result<()>) {
    let place = Place::new();
    place.open().write(test).unwrap();
}

#[test]
fn a_task_comes_back_with_its_payload_and_its_way() {
    with_db(|db| {
        let paging =
            Paging { page: 3, nesting: 1, stepped_over: 2, previous: Some(i64::MAX), is_guess: true, site: Some(7) };
        let tasks = [
            Task::Harvest(Harvest::WebMap, paging),
            Task::Sibling { kind: ogc::Kind::Wfs, steps: 2 },
            Task::Survey { site: 9 },
        ];
        let home = page("/", 1.0);
        for task in tasks {
            let next = home.leads_to(Lead::Record, task, &home.url.parse().unwrap(), 1.0);
            db.enqueue(&[&next])?;
            let stored = db.trace(next.id)?.unwrap().address;
            assert_eq!((stored.task, stored.lead, stored.reached_from), (task, Some(Lead::Record), Some(home.id)));
        }
        Ok(())
    });
}

#[test]
fn an_address_takes_the_better_way_until_it_is_read() {
    with_db(|db| {
        db.set_aside(&[&page("/a", 0.1)], Aside::OffTopic)?;
        assert!(queue(db).is_empty());
        for priority in [0.2, 0.6, 0.4] {
            db.enqueue(&[&page("/a", priority)])?;
        }
        assert_eq!(queue(db)[0].priority, 0.6);
        db.end_visit(page("/a", 0.0).id, &Outcome::Read.into(), 0)?;
        db.enqueue(&[&page("/a", 0.9)])?;
        assert!(queue(db).is_empty());
        Ok(())
    });
}

#[test]
fn retries_and_revisits_wake_at_their_times() {
    with_db(|db| {
        let [failed, read] = [page("/failed", 1.0), page("/read", 1.0)];
        db.enqueue(&[&failed, &read])?;
        db.end_visit(failed.id, &Outcome::of(Failure::new(Cause::Timeout, "slow"), 0, Patience::Usual).into(), 0)?;
        db.end_visit(read.id, &Ending { revisit_days: 1, ..Outcome::Read.into() }, 0)?;
        assert_eq!(db.wake_retries(1999)? + db.wake_revisits(DAY - 1)?, 0);
        assert_eq!((db.wake_retries(2000)?, standing(db, &read)), (1, Standing::Read));
        assert_eq!(db.wake_revisits(DAY)?, 1);
        assert_eq!(db.trace(failed.id)?.unwrap().attempts, 1);
        Ok(())
    });
}

#[test]
fn a_leased_host_is_ready_for_nobody_until_it_is_released_or_its_lease_runs_out() {
    with_db(|db| {
        db.enqueue(&[&page("/", 1.0)])?;
        let host = db.ready_hosts(0, 1)?.remove(0);
        db.lease(&host, 1, 100)?;
        db.release(&host, 2, 0)?;
        assert_eq!((db.ready_hosts(99, 1)?.len(), db.ready_hosts(100, 1)?.len()), (0, 1));
        db.release(&host, 1, 0)?;
        assert_eq!(db.ready_hosts(0, 1)?.len(), 1);
        Ok(())
    });
}

#[test]
fn a_check_is_queued_only_for_those_who_ask_for_checks() {
    with_db(|db| {
        db.plan_check(7, &"https://example.org/wms".parse().unwrap(), 50)?;
        assert_eq!(db.wake_retries(DAY)? + db.wake_revisits(DAY)?, 0);
        db.queue_checks_due_by(50)?;
        assert_eq!((queue(db)[0].task, db.queued_count()?), (Task::Check { service: 7 }, 0));
        db.shelve_checks(60)?;
        assert!(!db.has_work(f64::MIN, DAY)?);
        Ok(())
    });
}
