//! What the catalogue says of itself.

use maud::{Markup, html};
use records::filter::SPATIAL_OPERATORS;
use records::{COMPARISONS, PROPERTIES};

use super::documents::OWS;
use super::protocol::{CSW, VERSION};
use super::request::{DETAILS, OPERATIONS};
use crate::records::{ABSTRACT, TITLE};

pub fn capabilities(base: &str) -> Markup {
    let address = format!("{base}/csw");
    let comparisons = COMPARISONS.map(|(name, ..)| name.replace("Or", ""));
    html! {
        csw:Capabilities
            xmlns:csw=(CSW)
            xmlns:ows=(OWS)
            xmlns:ogc="http://www.opengis.net/ogc"
            xmlns:gml="http://www.opengis.net/gml"
            xmlns:xlink="http://www.w3.org/1999/xlink"
            version=(VERSION)
        {
            ows:ServiceIdentification {
                ows:Title { (TITLE) }
                ows:Abstract { (ABSTRACT) }
                ows:Keywords { ows:Keyword { "map services" } ows:Keyword { "land cover" } }
                ows:ServiceType { "CSW" }
                ows:ServiceTypeVersion { (VERSION) }
                ows:Fees { "none" }
                ows:AccessConstraints { "none" }
            }
            ows:ServiceProvider {
                ows:ProviderName { "deepsonde" }
                ows:ProviderSite xlink:href={ (base) "/" } {}
                ows:ServiceContact {
                    ows:PositionName { "Operator" }
                    ows:ContactInfo { ows:OnlineResource xlink:href={ (base) "/" } {} }
                }
            }
            ows:OperationsMetadata {
                @for name in OPERATIONS {
                    ows:Operation name=(name) {
                        ows:DCP { ows:HTTP { ows:Get xlink:href=(address) {} ows:Post xlink:href=(address) {} } }
                        (parameters_of(name))
                    }
                }
                ows:Parameter name="service" { (values(&["CSW"])) }
                ows:Parameter name="version" { (values(&[VERSION])) }
                ows:Constraint name="PostEncoding" { (values(&["XML"])) }
            }
            ogc:Filter_Capabilities {
                ogc:Spatial_Capabilities {
                    ogc:GeometryOperands { ogc:GeometryOperand { "gml:Envelope" } }
                    ogc:SpatialOperators { @for name in SPATIAL_OPERATORS { ogc:SpatialOperator name=(name) {} } }
                }
                ogc:Scalar_Capabilities {
                    ogc:LogicalOperators {}
                    ogc:ComparisonOperators {
                        @for name in comparisons.iter().map(String::as_str).chain(["Like", "Between", "NullCheck"]) {
                            ogc:ComparisonOperator { (name) }
                        }
                    }
                }
                ogc:Id_Capabilities { ogc:EID {} }
            }
        }
    }
}

fn parameters_of(operation: &str) -> Markup {
    html! {
        @if operation.starts_with("GetRecord") {
            ows:Parameter name="outputFormat" { (values(&["application/xml"])) }
            ows:Parameter name="outputSchema" { (values(&[CSW])) }
            ows:Parameter name="ElementSetName" { (values(&DETAILS)) }
        }
        @if operation == "GetRecords" {
            ows:Parameter name="typeNames" { (values(&["csw:Record"])) }
            ows:Parameter name="resultType" { (values(&["hits", "results"])) }
            ows:Parameter name="CONSTRAINTLANGUAGE" { (values(&["FILTER", "CQL_TEXT"])) }
            ows:Constraint name="SupportedDublinCoreQueryables" {
                (values(&PROPERTIES.map(|(name, _)| name)))
                (values(&["ows:BoundingBox"]))
            }
        }
    }
}

fn values(all: &[&str]) -> Markup {
    html! { @for value in all { ows:Value { (value) } } }
}

pub fn record_description() -> Markup {
    html! {
        csw:DescribeRecordResponse xmlns:csw=(CSW) {
            csw:SchemaComponent targetNamespace=(CSW) schemaLanguage="http://www.w3.org/XML/Schema" {
                xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" targetNamespace=(CSW) {
                    xsd:include schemaLocation="http://schemas.opengis.net/csw/2.0.2/record.xsd" {}
                }
            }
        }
    }
}
