use super::Place;
use crate::migrations::FORMATS;

#[test]
fn the_numbers_of_format_1_are_not_given_out_again_and_its_overlaps_are_counted() {
    let place = Place::new();
    let db = place.connect();
    db.migrate_to(&FORMATS[..1], |_| Ok(())).unwrap();
    db.script(
        r#"INSERT INTO audit VALUES (1, 0, 'root', 'key.add', 'removed filter', NULL, '{"key":7}');
           INSERT INTO credentials VALUES (4, 1, 'hash', 'label', 0, 0);
           INSERT INTO sites VALUES (1, 'a.test', 'https://a.test/', '', 'approved', '[1,2]', 'editor', NULL, 0, 0,
               NULL, NULL, NULL, NULL, NULL, 0, 0, 0, 0)"#,
    )
    .unwrap();
    db.migrate(|_| Ok(())).unwrap();
    db.remove_credential("hash").unwrap();
    assert_eq!(db.add_filter_key(1, "hash", 0).unwrap(), 8);
    assert_eq!(db.take_numbers("credentials", 1).unwrap(), 5);
    assert_eq!(db.overlaps().unwrap(), [(vec![1, 2], 1)]);

    let before = db.site(1).unwrap().unwrap();
    db.save_site(Some(&before), &crate::sites::Site { categories: vec![1], ..before.clone() }).unwrap();
    assert!(db.overlaps().unwrap().is_empty());
}
